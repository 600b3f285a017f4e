#include "engine/lsm/space.h"

#include "engine/base/error.h"
#include "engine/lsm/background.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/flush.h"

#include <inttypes.h>

#define HEADROOM_MAX (256 * MIB)
#define ALLOWANCE_MAX (8 * MIB)
#define RESERVE_SIZE (64 * KIB)

/* How long a write will work to free space before it gives up. */
#define RECLAIM_PATIENCE (2 * SECOND)

static uint64_t headroom(DiskSpace space)
{
    return MIN(space.total / 8, HEADROOM_MAX);
}

/* Sets `*spare` to what is free beyond the headroom and what the MemStores may need. */
static int measure_spare(LsmStore *store, DiskSpace *space, int64_t *spare)
{
    int result = disk_space(store->options.disk, space);
    size_t unflushed = flush_pending_bytes(store);
    if (!space->total) /* a filesystem that does not tell */
        *spare = INT64_MAX;
    else
        *spare = (int64_t)space->available - (int64_t)(headroom(*space) + unflushed);
    return result;
}

int space_admit(LsmStore *store, size_t bytes)
{
    if (atomic_fetch_sub(&store->disk_allowance, (int64_t)bytes) >= (int64_t)bytes)
        return 0;

    int64_t needed = 2 * (int64_t)bytes; /* in the log, then in an SSTable */
    int64_t give_up_at = lsm_steady_time(store) + RECLAIM_PATIENCE;
    DiskSpace space = {0};
    int64_t spare = 0;
    int result = measure_spare(store, &space, &spare);
    for (int work = 1, round = 0; result == 0 && spare < needed && work > 0; round++) {
        if (lsm_steady_time(store) > give_up_at)
            break;
        work = round ? background_maintain(store, URGE_SPACE) : flush_all(store) == 0;
        result = measure_spare(store, &space, &spare);
    }
    if (result == 0 && spare < needed) {
        result =
            error_set(ENOSPC,
                      "the disk is full (%" PRIu64 " KiB are kept free so that deleting works);"
                      " delete data or make room",
                      headroom(space) / 1024);
    }
    if (result == 0)
        space_set_aside(store);
    store->disk_allowance = result < 0 ? 0 : MIN((spare - needed) / 4, (int64_t)ALLOWANCE_MAX);
    return result;
}

void space_set_aside(LsmStore *store)
{
    if (atomic_exchange(&store->has_reserve, true))
        return;
    File *file = NULL; /* a failure is no error: a store on a full disk must still open */
    store->has_reserve = disk_open(store->options.disk, RESERVE_NAME, FILE_CREATE, &file) == 0 &&
                         file_allocate(file, RESERVE_SIZE) == 0;
    file_close(file);
}

bool space_spend_reserve(LsmStore *store)
{
    store->has_reserve = false;
    store->disk_allowance = 0;
    return disk_remove(store->options.disk, RESERVE_NAME) == 0;
}
