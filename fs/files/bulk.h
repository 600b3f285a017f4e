/*
 * Bulk files: write-only streams of records.
 *
 * This file keeps the rules that all formats share: records cut across writes, encodings and
 * byte-order marks, line numbers, bad=skip, what a failed write does to its descriptor, and a last
 * record with no newline. A format is a Sink, which sees only whole lines of UTF-8.
 */
#pragma once

#include "fs/core/view.h"

typedef struct Sink Sink;

typedef enum RecordState {
    RECORD_TAKEN,
    RECORD_SKIPPED,    /* a blank line, a comment or a header */
    RECORD_INCOMPLETE, /* goes on past the input (an open quote); offered again with more */
} RecordState;

typedef struct SinkOps {
    /*
     * Takes one record from the front of `input`, which ends with '\n' (lines may end "\r\n") and
     * stays valid until commit(). Sets `*used` to its length and returns a RecordState. At a bad
     * record it fails, having kept no part of it; `*used` may be left 0 if that is one line.
     */
    int (*parse)(Sink *sink, Slice input, size_t *used);
    /* Optional, where a record can span lines: the length of the first, or 0 if incomplete. */
    size_t (*measure)(Sink *sink, Slice input);
    /* Stores what was taken, or on failure forgets it. Called once for each write. */
    int (*commit)(Sink *sink);
    /* Optional: the input has ended. A failure is written to `errors`. */
    int (*finish)(Sink *sink);
    /* Optional, for a file that answers its records: as HandleOps.read(). */
    ssize_t (*read)(Sink *sink, const ReadRequest *request);
    void (*close)(Sink *sink);
    /* Lines may end in CR alone, since the format has no other use for one outside quotes. */
    bool takes_bare_cr;
} SinkOps;

struct Sink {
    const SinkOps *ops;
    const View *view;  /* the sink's own, for bad= and encoding= */
    size_t record_max; /* bytes; a longer record is refused */
    /* Set for parse(): the writer never sent this record's newline. Refuse it if it looks cut. */
    bool unterminated;
    /* Set by parse() as it fails: nothing later can be understood, even with bad=skip. */
    bool broken;
    size_t time_length; /* on the line before; see sink_check_cut() */
};

/* For a format whose lines end in a time, of `length` bytes or 0: refuses one that looks cut. */
static inline int sink_check_cut(Sink *sink, size_t length)
{
    if (sink->unterminated && length < sink->time_length)
        return error_set(EINVAL, "the last line has no newline, and its time is missing or short, "
                                 "so it looks cut; it was not stored");
    sink->time_length = length;
    return 0;
}

typedef struct BulkFile {
    NodeOps ops;
    int (*open_sink)(Node *file, Sink **sink);
} BulkFile;

#define BULK_FILE(open_sink_)                                                                      \
    {                                                                                              \
        {.open = bulk_open}, (open_sink_)                                                          \
    }

int bulk_open(Node *file, int flags, Handle **handle);

/* For a kind with ops of its own. Takes the sink over, even if it fails. */
int sink_open_handle(Node *file, Sink *sink, Handle **handle);
