#include "fs/backup_file.h"

#include "fs/core/tree.h"
#include "fs/files/generated.h"

/* Its size takes a flush to find, which a stat must not cause. */
#define UNKNOWN_SIZE (UINT64_C(1) << 50)

typedef struct BackupStream {
    Source source;
    Store *store;
    Backup *backup;
} BackupStream;

static int fill(Source *source, Buffer *out)
{
    BackupStream *stream = CONTAINER_OF(source, BackupStream, source);
    int result = stream->backup ? 0 : store_backup(stream->store, &stream->backup);
    if (result == 0)
        result = stream->backup->read(stream->backup, out);
    return result > 0 ? SOURCE_MORE : result;
}

static void close_stream(Source *source)
{
    BackupStream *stream = CONTAINER_OF(source, BackupStream, source);
    if (stream->backup)
        stream->backup->close(stream->backup);
    free(stream);
}

static int stat_backup(Node *file, Attributes *attributes)
{
    (void)file;
    attributes->size = UNKNOWN_SIZE;
    return 0;
}

static int open_backup(Node *file, int flags, Handle **handle)
{
    static const SourceOps ops = {fill, close_stream};
    if (flags_write(flags))
        return error_set(EACCES, "it can only be read");
    BackupStream *stream = NEW(BackupStream);
    source_init(&stream->source, &ops);
    stream->source.size_bound = UNKNOWN_SIZE;
    stream->store = file->tree->store;
    return source_open_handle(file, &stream->source, handle);
}

const NodeOps backup_file_ops = {.is_generated = true, .stat = stat_backup, .open = open_backup};
