#include "engine/lsm/wal/wal.h"

#include "engine/base/log.h"
#include "engine/base/wait.h"
#include "engine/io/clock.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/version.h"

/* The promise is one second, and the sync itself needs some of that. */
#define SYNC_DELAY (400 * MILLISECOND)

typedef struct Segment {
    uint64_t number;
    File *file;
    uint64_t size;
    uint64_t allocated;
    bool dirty; /* has frames that need a sync */
    bool named; /* its directory entry is durable */
} Segment;

typedef VECTOR(Segment) SegmentList;

struct Wal {
    Disk *disk;
    size_t step;
    pthread_mutex_t syncing; /* taken before `lock`; keeps the segments' files open */
    uint64_t oldest;         /* guarded by `syncing` */

    pthread_mutex_t lock;
    pthread_cond_t dirtied;
    SegmentList segments;
    LogPosition next;
    uint64_t synced; /* the frames before this sequence are durable */
    uint64_t wanted; /* the frames before this one include all that are not empty */
    bool stopping;
    Failure failure;
    WalFigures figures;
};

Wal *wal_new(Disk *disk, uint64_t oldest, LogPosition next, size_t step)
{
    Wal *wal = NEW(Wal);
    *wal =
        (Wal){.disk = disk, .step = step, .oldest = oldest, .next = next, .synced = next.sequence};
    pthread_mutex_init(&wal->syncing, NULL);
    pthread_mutex_init(&wal->lock, NULL);
    pthread_cond_init(&wal->dirtied, NULL);
    return wal;
}

void wal_free(Wal *wal)
{
    for (size_t i = 0; i < wal->segments.count; i++)
        file_close(wal->segments.items[i].file);
    vector_free(&wal->segments);
    pthread_cond_destroy(&wal->dirtied);
    pthread_mutex_destroy(&wal->lock);
    pthread_mutex_destroy(&wal->syncing);
    free(wal);
}

static int check_locked(const Wal *wal)
{
    if (!wal->failure.result)
        return 0;
    return error_set(EROFS, "the store is read-only after a disk error (%s); mount it again",
                     wal->failure.message);
}

int wal_check(Wal *wal)
{
    pthread_mutex_lock(&wal->lock);
    int result = check_locked(wal);
    pthread_mutex_unlock(&wal->lock);
    return result;
}

static int fail_locked(Wal *wal, int result)
{
    log_error("%s; the store is now read-only", error_message());
    failure_keep(&wal->failure, result);
    return result;
}

void wal_fail(Wal *wal, int result)
{
    pthread_mutex_lock(&wal->lock);
    fail_locked(wal, result);
    pthread_mutex_unlock(&wal->lock);
}

/* The segment that takes the next frame, or NULL if it has not been created. */
static Segment *current_segment(const Wal *wal)
{
    Segment *last = wal->segments.count ? &wal->segments.items[wal->segments.count - 1] : NULL;
    return last && last->number == wal->next.segment ? last : NULL;
}

static int create_segment(Wal *wal)
{
    Segment segment = {.number = wal->next.segment, .size = SEGMENT_HEADER};
    char header[SEGMENT_HEADER];
    char *at = store32(bytes_copy(header, SEGMENT_MAGIC), FORMAT_VERSION);
    store32(at, log_head_checksum(header, sizeof header, segment.number, 0));

    FileName name = file_name(segment.number, LOG_SUFFIX);
    int result = disk_open(wal->disk, name.text, FILE_CREATE, &segment.file);
    if (result == 0)
        result = file_write(segment.file, 0, (Slice){header, sizeof header});
    if (result == 0)
        vector_push(&wal->segments, segment);
    else
        file_close(segment.file);
    return result;
}

/* Leaves room for the empty frame after this one too. */
static int reserve_locked(Wal *wal, size_t bytes)
{
    int result = check_locked(wal);
    if (result == 0 && !current_segment(wal))
        result = create_segment(wal);
    Segment *segment = current_segment(wal);
    if (result < 0 || !segment)
        return result;
    uint64_t needed = segment->size + bytes + 2 * FRAME_HEAD;
    if (needed <= segment->allocated)
        return 0;

    uint64_t size = needed + wal->step;
    result = file_allocate(segment->file, size);
    if (result == -ENOSPC) {
        size = needed;
        result = file_allocate(segment->file, size);
    }
    if (result == 0)
        segment->allocated = size;
    return result;
}

int wal_reserve(Wal *wal, size_t bytes)
{
    pthread_mutex_lock(&wal->lock);
    int result = reserve_locked(wal, bytes);
    pthread_mutex_unlock(&wal->lock);
    return result;
}

static int write_frame(Wal *wal, Segment *segment, LogPayload payload, uint64_t checksum)
{
    size_t length = payload.families.len + payload.records.len;
    char head[FRAME_HEAD];
    char *at = store64(head, wal->next.sequence);
    at = store64(at, wal->synced);
    at = store64(at, checksum);
    at = store32(at, (uint32_t)length);
    store32(at, log_head_checksum(head, sizeof head, segment->number, segment->size));

    Slice parts[] = {{head, sizeof head}, payload.families, payload.records};
    int result = file_write_parts(segment->file, segment->size, parts, COUNT_OF(parts));
    if (result < 0)
        return fail_locked(wal, result);
    segment->size += sizeof head + length;
    segment->dirty = true;
    wal->next.sequence++;
    wal->figures.bytes += sizeof head + length;
    return 0;
}

int wal_append(Wal *wal, LogPayload payload)
{
    uint64_t checksum = log_payload_checksum(payload);
    pthread_mutex_lock(&wal->lock);
    int result = reserve_locked(wal, payload.families.len + payload.records.len);
    Segment *segment = current_segment(wal);
    if (result == 0 && segment)
        result = write_frame(wal, segment, payload, checksum);
    if (result == 0) {
        if (wal->wanted <= wal->synced)
            pthread_cond_signal(&wal->dirtied);
        wal->wanted = wal->next.sequence;
        wal->figures.frames++;
    }
    pthread_mutex_unlock(&wal->lock);
    return result;
}

static int sync_segments(Disk *disk, const SegmentList *segments)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < segments->count; i++) {
        result = file_sync(segments->items[i].file);
        if (result == 0 && !segments->items[i].named)
            result = disk_sync(disk);
    }
    return result;
}

/* Called with both locks, and lets appends go on while the disk works. */
static int sync_locked(Wal *wal)
{
    uint64_t reach = wal->next.sequence;
    SegmentList dirty = {0};
    for (size_t i = 0; i < wal->segments.count; i++) {
        Segment *segment = &wal->segments.items[i];
        if (segment->dirty) {
            vector_push(&dirty, *segment);
            segment->dirty = false;
            segment->named = true;
        }
    }
    pthread_mutex_unlock(&wal->lock);
    int result = sync_segments(wal->disk, &dirty);
    if (result < 0)
        wal_fail(wal, result);
    vector_free(&dirty);
    pthread_mutex_lock(&wal->lock);
    if (result < 0)
        return result;

    wal->synced = reach;
    wal->figures.syncs++;
    Segment *segment = current_segment(wal);
    if (segment) /* only a witness, so its failure is none of the sync's */
        write_frame(wal, segment, (LogPayload){0}, log_payload_checksum((LogPayload){0}));
    return 0;
}

int wal_sync(Wal *wal)
{
    pthread_mutex_lock(&wal->lock);
    uint64_t wanted = wal->wanted;
    pthread_mutex_unlock(&wal->lock);

    pthread_mutex_lock(&wal->syncing);
    pthread_mutex_lock(&wal->lock);
    int result = check_locked(wal);
    if (result == 0 && wal->synced < wanted)
        result = sync_locked(wal);
    pthread_mutex_unlock(&wal->lock);
    pthread_mutex_unlock(&wal->syncing);
    return result;
}

LogPosition wal_rotate(Wal *wal)
{
    pthread_mutex_lock(&wal->lock);
    wal->next.segment++;
    LogPosition next = wal->next;
    pthread_mutex_unlock(&wal->lock);
    return next;
}

void wal_retire(Wal *wal, uint64_t segment)
{
    SegmentList retired = {0};
    pthread_mutex_lock(&wal->syncing);
    pthread_mutex_lock(&wal->lock);
    while (wal->segments.count && wal->segments.items[0].number < segment) {
        vector_push(&retired, wal->segments.items[0]);
        vector_remove(&wal->segments, 0);
    }
    pthread_mutex_unlock(&wal->lock);
    uint64_t oldest = wal->oldest;
    wal->oldest = segment;
    pthread_mutex_unlock(&wal->syncing);

    for (size_t i = 0; i < retired.count; i++)
        file_close(retired.items[i].file);
    vector_free(&retired);
    for (; oldest < segment; oldest++) {
        int result = disk_remove(wal->disk, file_name(oldest, LOG_SUFFIX).text);
        if (result < 0 && result != -ENOENT)
            log_error("%s; the next mount will remove it", error_message());
    }
}

void wal_keep_synced(Wal *wal)
{
    pthread_mutex_lock(&wal->lock);
    while (!wal->stopping && !wal->failure.result) {
        if (wal->wanted <= wal->synced) {
            pthread_cond_wait(&wal->dirtied, &wal->lock);
            continue;
        }
        wait_at_most(&wal->dirtied, &wal->lock, SYNC_DELAY);
        pthread_mutex_unlock(&wal->lock);
        wal_sync(wal);
        pthread_mutex_lock(&wal->lock);
    }
    pthread_mutex_unlock(&wal->lock);
}

void wal_stop_syncing(Wal *wal)
{
    pthread_mutex_lock(&wal->lock);
    wal->stopping = true;
    pthread_cond_signal(&wal->dirtied);
    pthread_mutex_unlock(&wal->lock);
}

WalFigures wal_figures(Wal *wal)
{
    pthread_mutex_lock(&wal->lock);
    WalFigures figures = wal->figures;
    pthread_mutex_unlock(&wal->lock);
    return figures;
}
