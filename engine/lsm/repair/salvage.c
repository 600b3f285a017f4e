/* Salvage cuts the unreadable rows out of each run, in memory only, and copies what then reads. */
#include "engine/base/error.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/operations.h"
#include "engine/lsm/repair/scrub.h"

static void report_loss(Scrub *scrub, const Table *table, const Tree *tree, KeyRange rows)
{
    Buffer line = {0};
    if (slice_ends_with(rows.stop, SLICE("\0")))
        rows.stop.len--;
    buffer_printf(&line, "%s %s, family %s: the rows from %s to %s may lack cells or have old ones",
                  table->space == SPACE_TABLES ? "table" : "database", QUOTE(slice_of(table->name)),
                  QUOTE(slice_of(tree->family.name)), QUOTE(rows.start), QUOTE(rows.stop));
    scrub->inspector->damaged(scrub->inspector, buffer_text(&line));
    buffer_free(&line);
}

static void append_readable(Scrub *scrub, const Table *table, const Tree *tree, Part part, Run *run)
{
    for (size_t i = 0; i < scrub->losses.count; i++) {
        const Loss *loss = &scrub->losses.items[i];
        KeyRange lost = key_range_intersect(
            part.range, (KeyRange){buffer_slice(&loss->start), buffer_slice(&loss->stop)});
        if (loss->sstable != part.sstable || key_range_is_empty(lost))
            continue;
        report_loss(scrub, table, tree, lost);
        Part before = {part.sstable, {part.range.start, lost.start}, 0};
        if (!key_range_is_empty(before.range))
            run_append(run, &before);
        part.range.start = lost.stop;
    }
    if (!key_range_is_empty(part.range))
        run_append(run, &part);
}

/* Readers use only the levels, and nothing else uses this shape. */
static void cut_out_losses(Scrub *scrub, const Table *table, Tree *tree)
{
    for (size_t level = 0; level < tree->levels.count; level++) {
        Run *whole = tree->levels.items[level];
        Run *readable = run_new();
        for (size_t i = 0; i < whole->parts.count; i++)
            append_readable(scrub, table, tree, whole->parts.items[i], readable);
        tree->levels.items[level] = readable;
        run_release(whole);
    }
}

static int create_like(LsmStore *to, const LsmTable *table, Table **created)
{
    Shape *empty = shape_copy(table->shape);
    shape_reset_usage(empty);
    for (size_t i = 0; i < empty->trees.count; i++) {
        Tree *tree = &empty->trees.items[i];
        tree->id = to->shelf.next_number++;
        for (size_t region = 0; region < tree->stacks.count; region++)
            stack_free(&tree->stacks.items[region]);
    }
    Slice name = slice_of(table->table.name);
    int result = catalog_add(to, table->table.space, name, empty);
    return result < 0 ? result : store_open_table(&to->store, table->table.space, name, created);
}

/* Stored keys go across as they are, so this stays behind the front of the table interface. */
static int copy_family(Scrub *scrub, Snapshot *snapshot, const Tree *tree, Table *to)
{
    Column column = {.family = slice_of(tree->family.name), .whole_family = true};
    Scan scan = {.columns = &column, .column_count = 1, .versions = VERSIONS_ALL};
    Scanner *scanner = NULL;
    Batch batch = {0};
    int more = lsm_scan(snapshot, &scan, &scanner) < 0 ? -EIO : 1;
    int result = batch_name_family(&batch, column.family);
    uint64_t written = lsm_table(to)->store->figures.flushed_bytes;
    while (result >= 0 && more > 0) {
        Cell cell;
        while (batch.records.len < MIB && (more = scanner_next(scanner, &cell)) > 0)
            batch_append_record(&batch, 0, &cell);
        if (more >= 0)
            result = lsm_write(to, NULL, &batch);
        batch_rewind(&batch, (BatchMark){.families = 1});

        uint64_t had = written;
        written = lsm_table(to)->store->figures.flushed_bytes;
        scrub_advance(scrub, written - had);
    }
    scanner_close(scanner);
    batch_free(&batch);
    return MIN(MIN(result, more), 0);
}

static int copy_table(Scrub *scrub, LsmTable *table, LsmStore *to)
{
    Shape *shape = table->shape;
    for (size_t i = 0; i < shape->trees.count; i++)
        cut_out_losses(scrub, &table->table, &shape->trees.items[i]);

    Table *copy = NULL;
    Snapshot *snapshot = NULL;
    int result = create_like(to, table, &copy);
    if (result == 0)
        result = lsm_snapshot(&table->table, &snapshot);
    for (size_t i = 0; result == 0 && i < shape->trees.count; i++)
        result = copy_family(scrub, snapshot, &shape->trees.items[i], copy);
    snapshot_release(snapshot);
    table_release(copy);
    return result;
}

static int copy_store(Scrub *scrub, Disk *to)
{
    LsmOptions options = {.disk = to, .clock = clock_system(), .memory = REPAIR_MEMORY};
    Store *copy = NULL;
    int result = lsm_open(&options, &copy);
    if (result < 0)
        return result;
    const TableList *tables = &scrub->store->tables;
    for (size_t i = 0; result == 0 && i < tables->count; i++)
        result = copy_table(scrub, tables->items[i], lsm_store(copy));
    Failure failure = {0};
    failure_keep(&failure, result);
    failure_keep(&failure, store_close(copy));
    scrub_advance(scrub, scrub->total);
    return failure_raise(&failure);
}

int lsm_salvage(Disk *from, Disk *to, Inspector *inspector)
{
    int result = directory_check_vacant(to);
    if (result < 0)
        return result;
    Scrub scrub;
    result = scrub_open(&scrub, from, inspector, 2);
    if (result == 0)
        result = copy_store(&scrub, to);
    scrub_close(&scrub);
    return result;
}
