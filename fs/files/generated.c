/*
 * A Stream joins a producer, which runs the source, to a reader. Each holds a reference, and the
 * producer owns the source, so a reader that goes away only raises a flag and never waits.
 */
#include "fs/files/generated.h"

#include "engine/base/cancel.h"
#include "fs/core/caller.h"
#include "fs/core/tree.h"

#include <sys/param.h>

enum {
    EXACT_BYTES_MAX = 4 << 20, /* a result up to this size is kept whole */
    READ_AHEAD = 1 << 20,
    READ_BEHIND = 64 << 10, /* the page cache may start a read before the last one's end */
    PAGE_BYTES = 4096,
    SPARE_CHUNK_MAX = 4,
};

/* How long a source gets to finish, and so to have an exact size. */
#define STAT_PATIENCE (250 * MILLISECOND)
#define OPEN_PATIENCE SECOND

/* A bound this large says nothing, and tar would pad its copy to it. Such a stream claims a modest
 * size, which no reader's blocks end at by chance, and check_size() guards it. */
#define UNKNOWN_BOUND (UINT64_C(1) << 40)
#define NOMINAL_SIZE (64 * MIB + PAGE_BYTES)

typedef struct Stream {
    Handle handle;
    Task task;
    Node *file;
    bool follows;
    uint64_t size; /* as reported */
    atomic_bool cancelled;
    atomic_size_t references;

    pthread_mutex_t lock;
    Event progress;
    Source *source;        /* NULL once the producer has ended */
    VECTOR(Buffer) chunks; /* the bytes from `start` to `end` */
    VECTOR(Buffer) spares;
    uint64_t start;
    uint64_t end;
    uint64_t goal;    /* the producer rests once `end` is past this */
    uint64_t awaited; /* the reader is woken once `end` reaches this */
    bool resting;
    size_t last_read;
    size_t held;
    size_t charged;
    Failure failure;
} Stream;

void source_init(Source *source, const SourceOps *ops)
{
    source->ops = ops;
    sem_init(&source->wake, 0, 0);
}

void source_wake(Source *source)
{
    int posted;
    if (sem_getvalue(&source->wake, &posted) != 0 || posted <= 0)
        sem_post(&source->wake);
}

static void stream_release(Stream *stream)
{
    if (!reference_drop(&stream->references))
        return;
    for (size_t i = 0; i < stream->chunks.count; i++)
        buffer_free(&stream->chunks.items[i]);
    for (size_t i = 0; i < stream->spares.count; i++)
        buffer_free(&stream->spares.items[i]);
    vector_free(&stream->chunks);
    vector_free(&stream->spares);
    tree_charge(stream->file->tree, &stream->charged, 0);
    node_release(stream->file);
    free(stream);
}

/* ---- The producer. Its helpers are called with the lock held. ---- */

static void await_wake(Stream *stream)
{
    sem_t *wake = &stream->source->wake;
    pthread_mutex_unlock(&stream->lock);
    sem_wait(wake);
    pthread_mutex_lock(&stream->lock);
}

/* Moves `chunk` to the end of the stream, and leaves an empty one in its place. */
static void publish(Stream *stream, Buffer *chunk)
{
    if (!chunk->len)
        return;
    stream->end += chunk->len;
    Buffer *last = stream->chunks.count ? &stream->chunks.items[stream->chunks.count - 1] : NULL;
    if (last && chunk->len < PAGE_BYTES && last->capacity - last->len >= chunk->len) {
        buffer_append(last, buffer_slice(chunk));
    } else {
        stream->held += chunk->capacity;
        vector_push(&stream->chunks, *chunk);
        *chunk = stream->spares.count ? stream->spares.items[--stream->spares.count] : (Buffer){0};
        stream->held -= chunk->capacity;
        tree_charge(stream->file->tree, &stream->charged, stream->held);
    }
    chunk->len = 0;
}

static int produce_chunk(Stream *stream, Buffer *chunk)
{
    Source *source = stream->source;
    pthread_mutex_unlock(&stream->lock);
    int state = source->ops->fill(source, chunk);
    pthread_mutex_lock(&stream->lock);
    publish(stream, chunk);
    if (state > SOURCE_END && stream->end >= stream->awaited)
        event_broadcast(&stream->progress);
    if (state == SOURCE_IDLE && !stream->cancelled)
        await_wake(stream);
    return state;
}

static void produce(Stream *stream)
{
    Buffer chunk = {0};
    cancel_watch(&stream->cancelled);
    pthread_mutex_lock(&stream->lock);
    int state = SOURCE_MORE;
    while (state > SOURCE_END && !stream->cancelled) {
        stream->resting = stream->end > stream->goal;
        if (stream->resting)
            await_wake(stream);
        else
            state = produce_chunk(stream, &chunk);
    }
    failure_keep(&stream->failure, state);
    Source *source = stream->source;
    stream->source = NULL;
    event_broadcast(&stream->progress);
    pthread_mutex_unlock(&stream->lock);
    cancel_watch(NULL);
    source->ops->close(source);
    buffer_free(&chunk);
}

static void run_producer(Task *task)
{
    Stream *stream = CONTAINER_OF(task, Stream, task);
    produce(stream);
    stream_release(stream);
}

/* ---- The reader. Its helpers are called with the lock held. ---- */

static int await_bytes(Stream *stream, uint64_t end, int64_t deadline)
{
    int result = 0;
    stream->awaited = end;
    while (stream->source && stream->end < end && result >= 0)
        result = event_wait(&stream->progress, &stream->lock, deadline);
    return result;
}

static void drop_before(Stream *stream, uint64_t offset)
{
    size_t count = 0;
    for (; count < stream->chunks.count; count++) {
        Buffer *chunk = &stream->chunks.items[count];
        if (stream->start + chunk->len > offset)
            break;
        stream->start += chunk->len;
        chunk->len = 0;
        if (stream->spares.count < SPARE_CHUNK_MAX && chunk->capacity <= 2 * READ_AHEAD &&
            !tree_is_short_of_memory(stream->file->tree)) {
            vector_push(&stream->spares, *chunk);
        } else {
            stream->held -= chunk->capacity;
            buffer_free(chunk);
        }
    }
    if (!count)
        return;
    stream->chunks.count -= count;
    memmove(stream->chunks.items, stream->chunks.items + count,
            stream->chunks.count * sizeof(Buffer));
    tree_charge(stream->file->tree, &stream->charged, stream->held);
}

/* Lets the producer run on. A resting one is woken only when it has a good stretch to do. */
static void advance_goal(Stream *stream, uint64_t wanted)
{
    uint64_t ahead = tree_is_short_of_memory(stream->file->tree) ? 0 : READ_AHEAD;
    stream->goal = wanted + ahead;
    if (stream->source && stream->resting && stream->end <= wanted + ahead / 2)
        source_wake(stream->source);
}

static uint64_t size_above(uint64_t bytes)
{
    return roundup(MIN(bytes, INT64_MAX / 2) + 1, PAGE_BYTES);
}

/* Should a stream outgrow the size that it reported, a tool that trusts the size must fail rather
 * than stop short in silence. Such a tool gives itself away by cutting its last read to fit. */
static int check_size(Stream *stream, const ReadRequest *request)
{
    bool outgrown = stream->handle.is_stream && stream->end > stream->size;
    if (request->paged && (stream->follows || outgrown)) {
        error_clear();
        return -EINVAL; /* which sends sendfile's callers back to read() */
    }
    if (outgrown && request->offset + request->len == stream->size &&
        request->len != stream->last_read)
        return error_set(EOVERFLOW, "the output is longer than its stated size; copy it with cat");
    stream->last_read = request->len;
    return 0;
}

static size_t copy_out(const Stream *stream, const ReadRequest *request)
{
    ReadRequest rest = *request;
    rest.offset -= stream->start;
    for (size_t i = 0; i < stream->chunks.count && rest.len; i++) {
        Slice chunk = buffer_slice(&stream->chunks.items[i]);
        size_t len = (size_t)read_from_slice(&rest, chunk);
        rest.offset -= MIN(rest.offset, chunk.len);
        rest.to += len;
        rest.len -= len;
    }
    return request->len - rest.len;
}

static ssize_t read_locked(Stream *stream, const ReadRequest *request)
{
    uint64_t offset = request->offset;
    if (offset < stream->start || (stream->handle.is_stream && offset > stream->end + READ_AHEAD))
        return error_set(ESPIPE, "this much output can only be read in order; copy it to a file");
    if (stream->handle.is_stream) {
        drop_before(stream, offset - MIN(offset, READ_BEHIND));
        advance_goal(stream, offset + request->len + 1);
    }
    /* One byte more than is asked for tells whether there is more than the size says. */
    uint64_t needed = offset + (stream->follows ? 0 : request->len) + 1;
    int result = stream->follows && request->paged ? 0 : await_bytes(stream, needed, NO_DEADLINE);
    if (result >= 0)
        result = check_size(stream, request);
    if (result >= 0 && stream->end < needed)
        result = failure_raise(&stream->failure);
    return result < 0 ? result : (ssize_t)copy_out(stream, request);
}

static ssize_t read_stream(Handle *handle, const ReadRequest *request)
{
    Stream *stream = CONTAINER_OF(handle, Stream, handle);
    pthread_mutex_lock(&stream->lock);
    ssize_t result = read_locked(stream, request);
    pthread_mutex_unlock(&stream->lock);
    return result;
}

static uint64_t stream_size(Handle *handle)
{
    return CONTAINER_OF(handle, Stream, handle)->size;
}

static void close_stream(Handle *handle)
{
    Stream *stream = CONTAINER_OF(handle, Stream, handle);
    pthread_mutex_lock(&stream->lock);
    stream->cancelled = true;
    if (stream->source)
        sem_post(&stream->source->wake);
    pthread_mutex_unlock(&stream->lock);
    stream_release(stream);
}

static const HandleOps stream_ops = {
    .read = read_stream, .size = stream_size, .close = close_stream};

/* Waits for a small result to be whole, and settles the size. */
static int find_size(Stream *stream, int64_t patience)
{
    int result = 0;
    if (!stream->follows)
        result = await_bytes(stream, stream->goal + 1, clock_steady(clock_system()) + patience);
    if (result == -EINTR)
        return result;
    stream->handle.is_stream = stream->source != NULL;
    if (!stream->source)
        stream->size = stream->end;
    else if (stream->follows || stream->source->size_bound >= UNKNOWN_BOUND)
        stream->size = NOMINAL_SIZE;
    else
        stream->size = size_above(MAX(stream->source->size_bound, stream->end));
    return failure_raise(&stream->failure);
}

static int start_stream(Node *file, Source *source, int64_t patience, Handle **handle)
{
    Stream *stream = NEW(Stream);
    stream->handle.ops = &stream_ops;
    stream->task.run = run_producer;
    stream->file = node_retain(file);
    stream->source = source;
    stream->follows = source->follows;
    stream->goal = tree_is_short_of_memory(file->tree) ? SOURCE_CHUNK : EXACT_BYTES_MAX;
    stream->awaited = stream->goal + 1;
    stream->references = source->is_quick ? 1 : 2;
    pthread_mutex_init(&stream->lock, NULL);

    int result = 0;
    if (source->is_quick) {
        stream->goal = UINT64_MAX - 1;
        produce(stream);
    } else if ((result = task_start(&file->tree->tasks, &stream->task)) < 0) {
        source->ops->close(source);
        stream->references = 1;
        stream_release(stream);
        return result;
    }
    pthread_mutex_lock(&stream->lock);
    result = find_size(stream, patience);
    pthread_mutex_unlock(&stream->lock);
    if (result < 0)
        close_stream(&stream->handle);
    else
        *handle = &stream->handle;
    return result;
}

int source_open_handle(Node *file, Source *source, Handle **handle)
{
    return start_stream(file, source, OPEN_PATIENCE, handle);
}

int source_measure(Node *file, Source *source, uint64_t *size)
{
    Handle *handle;
    int result = start_stream(file, source, STAT_PATIENCE, &handle);
    if (result < 0)
        return result;
    *size = stream_size(handle);
    close_stream(handle);
    return 0;
}

static int open_source(Node *file, Source **source)
{
    return CONTAINER_OF(file->ops, const GeneratedFile, ops)->open_source(file, source);
}

int generated_stat(Node *file, Attributes *attributes)
{
    Source *source;
    int result = open_source(file, &source);
    attributes->time = clock_wall(store_clock(file->tree->store));
    return result < 0 ? result : source_measure(file, source, &attributes->size);
}

int generated_open(Node *file, int flags, Handle **handle)
{
    if (flags_write(flags))
        return error_set(EACCES, "it can only be read");
    Source *source;
    int result = open_source(file, &source);
    return result < 0 ? result : source_open_handle(file, source, handle);
}
