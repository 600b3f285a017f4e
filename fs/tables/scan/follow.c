#include "fs/tables/scan/follow.h"

#include "fs/core/tree.h"
#include "fs/tables/probe.h"

struct Follow {
    Follower follower;
    Tree *tree;
    Table *table;
    const Scan *scan;
    Source *source;
    Buffer storage;

    pthread_mutex_t lock;
    CellList waiting;
    size_t charged;
    bool overrun;
};

/* Writers never wait for a reader, so one that falls this far behind is failed. */
static size_t waiting_limit(const Follow *follow)
{
    return MAX(store_budget(follow->tree->store)->limit / 8, MIB);
}

static void note_written(Follower *follower, const Batch *batch)
{
    Follow *self = CONTAINER_OF(follower, Follow, follower);
    Scan by_key = *self->scan;
    by_key.match = NULL; /* which may be slow, so is left to the reader */
    CellList *waiting = &self->waiting;
    pthread_mutex_lock(&self->lock);
    size_t before = waiting->cells.count;
    self->overrun |= before && self->charged > waiting_limit(self);
    Mutation mutation;
    for (size_t at = 0; !self->overrun && batch_next(batch, &at, &mutation);) {
        Cell *cell = &mutation.cell;
        if (mutation.kind != MUTATION_PUT || !scan_admits_row(&by_key, cell->row))
            continue;
        size_t count = waiting->cells.count;
        cell->starts_row =
            count == before || !slice_equal(waiting->cells.items[count - 1].row, cell->row);
        cell_list_add(waiting, cell);
    }
    bool news = waiting->cells.count > before || self->overrun;
    tree_charge(self->tree, &self->charged,
                waiting->bytes.bytes + waiting->cells.count * sizeof(Cell));
    pthread_mutex_unlock(&self->lock);
    if (news)
        source_wake(self->source);
}

int follow_start(Tree *tree, Table *table, const Scan *scan, Source *source, Follow **follow,
                 Snapshot **snapshot)
{
    if (store_traits(tree->store).shared)
        return error_set(ENOTSUP, "follow=yes cannot see what other clients of this store write");
    Follow *self = NEW(Follow);
    *self = (Follow){{note_written}, tree, table, scan, source, .lock = PTHREAD_MUTEX_INITIALIZER};
    int result = table_follow(table, &self->follower, snapshot);
    if (result < 0)
        free(self);
    else
        *follow = self;
    return result;
}

/* A column that the write leaves out is tested as it is now. */
static int test_condition(Follow *self, const Condition *condition, const Cell *row, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (slice_equal(row[i].family, condition->family) &&
            slice_equal(row[i].qualifier, condition->qualifier))
            return condition_test(condition, row[i].value);
    }
    Cell stored = {.row = row->row, .family = condition->family, .qualifier = condition->qualifier};
    int result = table_get(self->table, &stored, &self->storage);
    return result > 0 ? condition_test(condition, stored.value) : result;
}

static int test_row(Follow *self, const Cell *row, size_t count)
{
    const Scan *scan = self->scan;
    int result = scan->match ? pattern_match(scan->match, row->row) : 1;
    for (size_t i = 0; i < scan->condition_count && result > 0; i++)
        result = test_condition(self, &scan->conditions[i], row, count);
    return result;
}

/* How many of the cells make one record: those of one write to one row, up to a repeated column.
 * The same row twice running in a bulk file repeats its first column. */
static size_t record_length(const Cell *cells, size_t count)
{
    size_t len = 1;
    while (len < count && !cells[len].starts_row &&
           !(slice_equal(cells[len].qualifier, cells->qualifier) &&
             slice_equal(cells[len].family, cells->family)))
        len++;
    return len;
}

/* Moves the admitted cells of a record down to `kept`, in a scanner's order. Returns their end. */
static Cell *keep_record(const Scan *scan, Cell *record, size_t len, Cell *kept)
{
    qsort(record, len, sizeof *record, cell_compare_columns);
    for (Cell *first = kept, *cell = record; cell < record + len; cell++) {
        if (!scan_admits_cell(scan, cell))
            continue;
        bool starts_row = kept == first || (slice_equal(kept[-1].qualifier, cell->qualifier) &&
                                            slice_equal(kept[-1].family, cell->family));
        *kept = *cell;
        kept++->starts_row = starts_row;
    }
    return kept;
}

int follow_take(Follow *follow, uint64_t row_limit, CellList *cells)
{
    cell_list_free(cells);
    pthread_mutex_lock(&follow->lock);
    *cells = follow->waiting;
    follow->waiting = (CellList){0};
    tree_charge(follow->tree, &follow->charged, 0);
    bool overrun = follow->overrun;
    pthread_mutex_unlock(&follow->lock);
    if (!cells->cells.count)
        return overrun
                   ? error_set(ENOBUFS,
                               "the reader fell too far behind the writers; read again with from=")
                   : 0;
    if (overrun)
        source_wake(follow->source);

    Cell *kept = cells->cells.items;
    Cell *end = kept + cells->cells.count;
    int result = 0;
    for (Cell *record = kept; record < end && row_limit && result >= 0;) {
        size_t len = record_length(record, (size_t)(end - record));
        result = test_row(follow, record, len);
        Cell *before = kept;
        if (result > 0)
            kept = keep_record(follow->scan, record, len, kept);
        row_limit -= kept > before;
        record += len;
    }
    cells->cells.count = (size_t)(kept - cells->cells.items);
    return MIN(result, 0);
}

void follow_stop(Follow *follow)
{
    if (!follow)
        return;
    table_unfollow(follow->table, &follow->follower);
    tree_charge(follow->tree, &follow->charged, 0);
    cell_list_free(&follow->waiting);
    buffer_free(&follow->storage);
    free(follow);
}
