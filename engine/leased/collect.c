/*
 * Deleting the cells that no snapshot can need. A horizon is announced a whole turn before anything
 * below it goes, which is how readers learn in time. Doing any of this twice is harmless.
 */
#include "engine/base/arena.h"
#include "engine/base/coding.h"
#include "engine/leased/state.h"

enum { ROWS_AT_ONCE = 4096 };

typedef struct Collector {
    Table *base;
    Control control;
    VECTOR(Slice) rows; /* touched by the commits in `logs` */
    Arena names;
    Batch doomed;
    Batch logs;
} Collector;

static int doom(Batch *batch, const Cell *cell)
{
    return batch_delete_cell(batch, cell->row, BASE_FAMILY, cell->qualifier);
}

/* Of the cells up to the horizon, a row keeps the first that counts, unless that is a delete. */
static int find_doomed(Collector *collector)
{
    Scan scan = {.rows = collector->rows.items,
                 .row_count = collector->rows.count,
                 .columns = &BASE_COLUMN,
                 .column_count = 1};
    Scanner *scanner = NULL;
    int result = table_scan(collector->base, &scan, &scanner);
    bool settled = false;
    for (Cell cell; result == 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        uint64_t number = qualifier_number(cell.qualifier);
        settled &= !cell.starts_row;
        result = 0;
        if (!control_spans(&collector->control, collector->control.horizon, number))
            continue;
        bool counts = !settled && !control_is_aborted(&collector->control, number);
        settled |= counts;
        if (!counts || !cell.value.len)
            result = doom(&collector->doomed, &cell);
    }
    scanner_close(scanner);
    return result;
}

static void drop_repeats(Collector *collector)
{
    vector_sort(&collector->rows, slice_order);
    size_t kept = 0;
    for (size_t i = 0; i < collector->rows.count; i++) {
        if (!kept || !slice_equal(collector->rows.items[i], collector->rows.items[kept - 1]))
            collector->rows.items[kept++] = collector->rows.items[i];
    }
    collector->rows.count = kept;
}

static int sweep(Collector *collector)
{
    drop_repeats(collector);
    int result = collector->rows.count ? find_doomed(collector) : 0;
    if (result == 0)
        result = table_write(collector->base, &collector->doomed);
    if (result == 0)
        result = table_write(collector->base, &collector->logs);
    batch_clear(&collector->doomed);
    batch_clear(&collector->logs);
    collector->rows.count = 0;
    arena_reset(&collector->names);
    return result;
}

static int sweep_log(Collector *collector)
{
    Buffer start = {0};
    Buffer stop = {0};
    log_row(collector->control.birth, &start);
    log_row(collector->control.horizon + 1, &stop);
    Scan scan = {.range = {buffer_slice(&start), buffer_slice(&stop)},
                 .columns = &BASE_COLUMN,
                 .column_count = 1};
    Scanner *scanner = NULL;
    int result = table_scan(collector->base, &scan, &scanner);
    for (Cell cell; result == 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        for (Decoder in = decoder_of(cell.value); decoder_left(&in);)
            vector_push(&collector->rows, arena_copy(&collector->names, decode_slice(&in)));
        result = doom(&collector->logs, &cell);
        if (result == 0 && collector->rows.count >= ROWS_AT_ONCE)
            result = sweep(collector);
    }
    scanner_close(scanner);
    buffer_free(&start);
    buffer_free(&stop);
    return result < 0 ? result : sweep(collector);
}

static int turn_over(Leased *leased, int64_t now)
{
    pthread_mutex_lock(&leased->turn);
    int result = lease_own(leased);
    if (result == 0) {
        Control control = control_copy(&leased->control);
        control.collected = control.horizon;
        control.horizon = control.mark;
        control.mark = control.written;
        control.marked_at = now;
        result = lease_publish(leased, &control);
    }
    pthread_mutex_unlock(&leased->turn);
    return result;
}

int leased_collect(Leased *leased)
{
    pthread_mutex_lock(&leased->lock);
    Collector collector = {.base = leased->base, .control = control_copy(&leased->control)};
    pthread_mutex_unlock(&leased->lock);
    const Control *control = &collector.control;
    Clock *clock = store_clock(leased->table.store);
    int result = 0;
    if (control->collected < control->written &&
        clock_wall(clock) - control->marked_at >= LEASED_HISTORY) {
        result = sweep_log(&collector);
        if (result == 0)
            result = turn_over(leased, clock_wall(clock));
    }
    control_free(&collector.control);
    vector_free(&collector.rows);
    arena_free(&collector.names);
    batch_free(&collector.doomed);
    batch_free(&collector.logs);
    return result;
}
