#include "engine/base/compression.h"

#include "engine/base/memory.h"

#include <pthread.h>
#include <zstd.h>

typedef struct Contexts {
    ZSTD_CCtx *compress;
    ZSTD_DCtx *decompress;
} Contexts;

static pthread_key_t contexts_key;
static pthread_once_t contexts_once = PTHREAD_ONCE_INIT;

static void contexts_free(void *value)
{
    Contexts *contexts = value;
    ZSTD_freeCCtx(contexts->compress);
    ZSTD_freeDCtx(contexts->decompress);
    free(contexts);
}

static void contexts_key_create(void)
{
    pthread_key_create(&contexts_key, contexts_free);
}

static Contexts *thread_contexts(void)
{
    pthread_once(&contexts_once, contexts_key_create);
    Contexts *contexts = pthread_getspecific(contexts_key);
    if (!contexts) {
        contexts = NEW(Contexts);
        *contexts = (Contexts){ZSTD_createCCtx(), ZSTD_createDCtx()};
        if (!contexts->compress || !contexts->decompress)
            memory_exhausted(MIB);
        pthread_setspecific(contexts_key, contexts);
    }
    return contexts;
}

size_t compress_bytes(Slice plain, int level, char *to, size_t room)
{
    size_t len =
        ZSTD_compressCCtx(thread_contexts()->compress, to, room, plain.data, plain.len, level);
    return ZSTD_isError(len) ? 0 : len;
}

bool decompress_bytes(Slice frame, char *to, size_t len)
{
    return ZSTD_decompressDCtx(thread_contexts()->decompress, to, len, frame.data, frame.len) ==
           len;
}
