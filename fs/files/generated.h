/*
 * Generated files: read-only, of any length, made as they are read.
 *
 * Each open has a Source, which a thread of its own runs a little ahead of the reader. A result
 * that is small and quick is finished before open(2) returns, so it has its exact size and can
 * seek. Any other is a stream whose size is an upper bound. stat(2) opens a source and gives it a
 * moment, then cancels it (engine/base/cancel.h), as does the last close.
 */
#pragma once

#include "fs/core/node.h"

#include <semaphore.h>

/* How much a call to fill() should aim to append. */
enum { SOURCE_CHUNK = 128 << 10 };

typedef enum SourceState {
    SOURCE_END,
    SOURCE_MORE,
    SOURCE_IDLE, /* follow=yes has caught up; fill() is called again after source_wake() */
} SourceState;

typedef struct Source Source;

typedef struct SourceOps {
    /* Appends to `out`, which is empty. Returns a SourceState, or an error, which is final. */
    int (*fill)(Source *source, Buffer *out);
    void (*close)(Source *source);
} SourceOps;

struct Source {
    const SourceOps *ops;
    /* No less than the bytes that it will give. Set it when opening; fill() may tighten it. */
    _Atomic uint64_t size_bound;
    bool follows; /* has no end; `size_bound` is ignored */
    /* Little work and little output: open(2) runs it to its end, which saves waking a thread. */
    bool is_quick;
    sem_t wake;
};

void source_init(Source *source, const SourceOps *ops);

/* Safe from any thread, from source_init() until close() returns. Never blocks. */
void source_wake(Source *source);

typedef struct GeneratedFile {
    NodeOps ops;
    /* Checks the view and takes the snapshot. Long work belongs in fill(). */
    int (*open_source)(Node *file, Source **source);
} GeneratedFile;

#define GENERATED_FILE(open_source_)                                                               \
    {                                                                                              \
        {.is_generated = true, .stat = generated_stat, .open = generated_open}, (open_source_)     \
    }

int generated_stat(Node *file, Attributes *attributes);
int generated_open(Node *file, int flags, Handle **handle);

/* For a kind with ops of its own, such as a file that can also be written or removed. Each takes
 * the source over, even if it fails. */
int source_measure(Node *file, Source *source, uint64_t *size);
int source_open_handle(Node *file, Source *source, Handle **handle);
