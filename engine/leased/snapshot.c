/* Reading a leased table as of one commit. */
#include "engine/base/error.h"
#include "engine/leased/state.h"

/* How often a snapshot in use makes sure that the collector is not about to reach it. */
#define CONFIRM_INTERVAL (LEASED_HISTORY / 4)

typedef struct CommitSnapshot {
    Snapshot snapshot;
    Leased *leased;
    Control control; /* for its birth and its aborted commits */
    uint64_t number;
    _Atomic int64_t confirmed_at;
} CommitSnapshot;

typedef struct CommitScanner {
    Scanner scanner;
    CommitSnapshot *snapshot;
    Scanner *base; /* NULL if there is nothing to read */
    Slice family;
    Column column;
    Buffer start;
    Buffer stop;
    bool row_settled;
} CommitScanner;

static int confirm(CommitSnapshot *snapshot, int64_t interval)
{
    int64_t now = clock_steady(store_clock(snapshot->leased->table.store));
    if (now - snapshot->confirmed_at < interval)
        return 0;
    Control control;
    int result = control_read(snapshot->leased->base, &control);
    if (result < 0)
        return result;
    if (control.birth != snapshot->control.birth)
        result = error_set(EIO, "the data was dropped during the read");
    else if (control.horizon <= snapshot->number)
        snapshot->confirmed_at = now;
    else
        result = error_set(EIO,
                           "the data has changed during a read of more than %d minutes; read "
                           "it in smaller ranges",
                           (int)(LEASED_HISTORY / MINUTE));
    control_free(&control);
    return result;
}

/* Of each row, the first cell that the snapshot includes decides. */
static bool is_shown(CommitScanner *scanner, const Cell *cell)
{
    const CommitSnapshot *snapshot = scanner->snapshot;
    uint64_t number = qualifier_number(cell->qualifier);
    scanner->row_settled &= !cell->starts_row;
    if (scanner->row_settled || !control_spans(&snapshot->control, snapshot->number, number) ||
        control_is_aborted(&snapshot->control, number))
        return false;
    scanner->row_settled = true;
    return cell->value.len > 0;
}

static int next_cell(Scanner *scanner, Cell *cell)
{
    CommitScanner *own = CONTAINER_OF(scanner, CommitScanner, scanner);
    if (!own->base)
        return 0;
    int found = scanner_next(own->base, cell);
    while (found > 0 && !is_shown(own, cell))
        found = scanner_next(own->base, cell);
    if (found > 0)
        *cell =
            (Cell){slice_skip(cell->row, 1), own->family, .value = cell->value, .starts_row = true};
    /* A table that has been dropped and made again merely seems to end. */
    int result = found < 0 ? found : confirm(own->snapshot, found ? CONFIRM_INTERVAL : FRESH_TIME);
    return result < 0 ? result : found;
}

static void close_scanner(Scanner *scanner)
{
    CommitScanner *own = CONTAINER_OF(scanner, CommitScanner, scanner);
    scanner_close(own->base);
    buffer_free(&own->start);
    buffer_free(&own->stop);
    snapshot_release(&own->snapshot->snapshot);
    free(own);
}

static int open_base(CommitScanner *own, KeyRange range)
{
    const Leased *leased = own->snapshot->leased;
    int result = leased_row(leased, own->family, range.start, &own->start);
    if (result < 0 || !own->snapshot->number)
        return result;
    leased_row(leased, own->family, range.stop, &own->stop);
    if (!range.stop.len)
        own->stop.data[0]++;
    own->column = BASE_COLUMN;
    Scan scan = {.range = {buffer_slice(&own->start), buffer_slice(&own->stop)},
                 .columns = &own->column,
                 .column_count = 1};
    return table_scan(leased->base, &scan, &own->base);
}

static int scan_snapshot(Snapshot *snapshot, const Scan *scan, Scanner **scanner)
{
    if (scan->column_count != 1 || scan->prefix.len || scan->rows || scan->match ||
        scan->condition_count || scan->limit || scan->reverse)
        return error_set(ENOTSUP, "a leased table is read by ranges of one family");
    CommitScanner *own = NEW(CommitScanner);
    own->scanner = (Scanner){next_cell, close_scanner};
    own->snapshot = CONTAINER_OF(snapshot_retain(snapshot), CommitSnapshot, snapshot);
    own->family = scan->columns[0].family;
    int result = open_base(own, scan->range);
    if (result < 0)
        close_scanner(&own->scanner);
    else
        *scanner = &own->scanner;
    return result;
}

static void destroy_snapshot(Snapshot *snapshot)
{
    CommitSnapshot *own = CONTAINER_OF(snapshot, CommitSnapshot, snapshot);
    control_free(&own->control);
    table_release(&own->leased->table);
    free(own);
}

static Snapshot *take_snapshot(Leased *leased, bool newest)
{
    static const SnapshotOps ops = {.scan = scan_snapshot, .destroy = destroy_snapshot};
    CommitSnapshot *own = NEW(CommitSnapshot);
    own->snapshot.ops = &ops;
    own->snapshot.references = 1;
    own->leased = leased;
    table_retain(&leased->table);
    pthread_mutex_lock(&leased->lock);
    own->control = control_copy(&leased->control);
    own->number = newest ? leased->control.written : leased->adopted;
    bool is_old = own->number < leased->control.written;
    own->confirmed_at = leased->confirmed_at - (is_old ? CONFIRM_INTERVAL : 0);
    pthread_mutex_unlock(&leased->lock);
    return &own->snapshot;
}

int leased_snapshot_newest(Leased *leased, Snapshot **snapshot)
{
    *snapshot = take_snapshot(leased, true);
    return 0;
}

int leased_snapshot_adopted(Table *table, Snapshot **snapshot)
{
    *snapshot = take_snapshot(CONTAINER_OF(table, Leased, table), false);
    return 0;
}
