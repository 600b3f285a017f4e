/*
 * A put with no time must become its cell's newest version, and a bulk write must not have to read.
 * So a batch is stamped with the current millisecond, or a microsecond after the table's newest
 * version if that is about now. Only a table with versions well ahead of the clock is read, and
 * then only in the files that hold such versions.
 */
#include "engine/lsm/stamp.h"

#include "engine/base/hash.h"
#include "engine/lsm/operations.h"

/* How far a stamp may run ahead of the clock to spare the reading. */
#define LEAD_MAX SECOND

/* The newest time that the batch has given a cell. A clash of hashes only skips a microsecond. */
typedef struct Seen {
    uint64_t cell;
    int64_t time;
} Seen;

typedef struct Stamper {
    int64_t stamp;
    Snapshot *snapshot; /* if the table has to be read */
    Seen *seen;
    size_t mask;
} Stamper;

static Seen *find_seen(const Stamper *stamper, const char *record)
{
    Slice key = slice_between(record_row(record).data, record_value(record).data);
    uint64_t cell =
        (hash_bytes(key) + (record_family(record) << 17) + (record_row(record).len << 1)) | 1;
    size_t slot = cell >> 32 & stamper->mask;
    while (stamper->seen[slot].cell && stamper->seen[slot].cell != cell)
        slot = (slot + 1) & stamper->mask;
    stamper->seen[slot].cell = cell;
    return &stamper->seen[slot];
}

/* Raises `*time` past the cell's newest stored version. */
static int pass_stored(const Stamper *stamper, const Batch *batch, const char *record,
                       int64_t *time)
{
    Slice row = record_row(record);
    Column column = {.family = batch_family_name(&batch->families.items[record_family(record)]),
                     .qualifier = record_qualifier(record)};
    Scan scan = {
        .rows = &row, .row_count = 1, .columns = &column, .column_count = 1, .from = *time};
    Scanner *scanner = NULL;
    Cell newest;
    int result = lsm_scan(stamper->snapshot, &scan, &scanner);
    if (result == 0 && (result = scanner_next(scanner, &newest)) > 0)
        *time = newest.time + 1;
    scanner_close(scanner);
    return MIN(result, 0);
}

static int stamp_record(const Stamper *stamper, Batch *batch, char *record, int64_t *newest)
{
    int64_t time = record_time(record);
    if (time >= TIME_CELL_DELETED || (time != TIME_AUTO && time < stamper->stamp)) {
        *newest = MAX(*newest, time < TIME_CELL_DELETED ? time : 0);
        return 0;
    }
    Seen *seen = find_seen(stamper, record);
    if (time == TIME_AUTO) {
        time = MAX(stamper->stamp, seen->time + 1);
        int result = stamper->snapshot ? pass_stored(stamper, batch, record, &time) : 0;
        if (result < 0)
            return result;
        time = MIN(time, TIME_MAX);
        record_set_time(record, time);
        batch->assigned_time = time;
    }
    seen->time = MAX(seen->time, time);
    *newest = MAX(*newest, time);
    return 0;
}

int stamp_batch(LsmTable *table, Batch *batch)
{
    int64_t now = MAX(clock_wall(table->store->options.clock), 0);
    Stamper stamper = {.stamp = now - now % MILLISECOND, .mask = 1};
    int result = 0;
    if (table->newest_time < now + LEAD_MAX)
        stamper.stamp = MAX(stamper.stamp, table->newest_time + 1);
    else
        result = lsm_snapshot(&table->table, &stamper.snapshot);

    while (stamper.mask < 2 * batch->count)
        stamper.mask = 2 * stamper.mask + 1;
    stamper.seen = NEW_ARRAY(Seen, stamper.mask + 1);
    char *record = batch->records.data;
    for (size_t i = 0; result == 0 && i < batch->count; i++, record += record_size(record))
        result = stamp_record(&stamper, batch, record, &table->newest_time);
    free(stamper.seen);
    snapshot_release(stamper.snapshot);
    return result;
}
