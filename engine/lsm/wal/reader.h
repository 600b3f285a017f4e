/* Reading the log back, in order, up to the first frame that is missing. */
#pragma once

#include "engine/io/disk.h"
#include "engine/lsm/wal/format.h"

typedef struct LogReader LogReader;

/* Reads from `start` on. `names` is the directory's listing. */
LogReader *log_reader_new(Disk *disk, const NameList *names, LogPosition start);
void log_reader_free(LogReader *reader);

/*
 * 1 and a well-formed payload that is valid until the next call, or 0 at the end of the log, torn
 * or not. -EBADMSG where frames that had been synced cannot be read; a further call then goes on
 * from the first frame after them.
 */
int log_reader_next(LogReader *reader, LogPayload *payload);

/* At the end: where to write on, in a segment that does not exist yet. */
LogPosition log_reader_end(const LogReader *reader);

/* Makes what was read durable, as it need not be if only the process died. */
int log_reader_sync(LogReader *reader);
