#include "engine/hbase/plan.h"

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/hbase/existing.h"
#include "engine/hbase/marks.h"
#include "engine/record.h"

/* Milliseconds by which a time may be put ahead of the clock just to keep writes in order. */
enum { LEAD_MAX = 50 };

enum { PROBE_ROWS = 2048 };

static int check_size(const HbaseTable *table, const Cell *cell)
{
    if (cell->row.len > hbase_table_row_max(table))
        return error_set(ENAMETOOLONG,
                         "a row key is past HBase's limit of %zu bytes for this table",
                         hbase_table_row_max(table));
    return cluster_check_cell(table->cluster, cell->row.len + cell->family.len +
                                                  cell->qualifier.len + cell->value.len);
}

int plan_init(Plan *plan, HbaseTable *table, Batch *batch)
{
    *plan = (Plan){.table = table, .batch = batch};
    int result = hbase_table_describe(table, &plan->descriptor);
    for (size_t i = 0; result == 0 && i < batch->families.count; i++)
        result = hbase_table_find_family(table, &plan->descriptor,
                                         batch_family_name(&batch->families.items[i]), NULL);
    vector_reserve(&plan->edits, batch->count);
    Edit edit = {0};
    for (size_t next = 0; result == 0 && batch_next(batch, &next, &edit.mutation);) {
        result = check_size(table, &edit.mutation.cell);
        vector_push(&plan->edits, edit);
        plan->final_at = edit.position;
        edit.position = next;
    }
    if (result < 0)
        return result;
    vector_sort(&plan->edits, edit_order);
    plan->with_marks = plan->descriptor->has_marks && table->table.space == SPACE_TABLES;
    return 0;
}

void plan_deinit(Plan *plan)
{
    descriptor_release(plan->descriptor);
    vector_free(&plan->edits);
    vector_free(&plan->changes);
    arena_free(&plan->names);
}

/* ---- Dating ---- */

/* The state of one column as its edits are gone through. Times are in milliseconds. */
typedef struct Dating {
    const Family *family;
    size_t first_alive; /* the position after the last delete that covers it */
    int64_t deleted;    /* that delete's time, or -1 */
    int64_t newest;     /* or -1 */
    bool marked;
    bool empty_deleted; /* the empty qualifier is, at TIME_FIRST_IN_ROW */
} Dating;

static int64_t newest_of(Cells cells, int64_t newest)
{
    for (size_t i = 0; i < cells.count; i++)
        newest = MAX(newest, cells.items[i].time);
    return newest;
}

static void delete_empty_qualifier(Plan *plan, const Cell *in, Dating *dating)
{
    Cell cell = {.row = in->row, .family = in->family, .time = TIME_FIRST_IN_ROW};
    vector_push(&plan->changes, (Change){MUTATION_DELETE_CELL, cell, false, 0});
    dating->empty_deleted = true;
}

/* Deletes all that is there, whatever its time, but is dated no later than it must be. */
static void add_delete(Plan *plan, const Edit *edit, Cells ahead, Cells marks, Dating *dating)
{
    Change change = {edit->mutation.kind, edit->mutation.cell, false, 0};
    change.cell.time = newest_of(ahead, plan->now);
    dating->first_alive = MAX(dating->first_alive, edit->position + 1);
    dating->deleted = MAX(dating->deleted, change.cell.time);
    bool new_versions = descriptor_has_new_versions(plan->descriptor, change.cell.family);
    if (new_versions && change.kind == MUTATION_DELETE_CELL && !change.cell.qualifier.len)
        delete_empty_qualifier(plan, &change.cell, dating);
    else
        vector_push(&plan->changes, change);
    if (!new_versions)
        plan->latest_delete = MAX(plan->latest_delete, MIN(change.cell.time, plan->now + LEAD_MAX));

    for (size_t i = 0; i < marks.count; i++) {
        Cell subject = mark_subject(&marks.items[i]);
        if (!slice_equal(subject.family, change.cell.family))
            continue;
        dating->deleted = MAX(dating->deleted, subject.time);
        /* The lookup that it points into is about to be used again. */
        subject.row = change.cell.row;
        subject.family = change.cell.family;
        subject.qualifier = arena_copy(&plan->names, subject.qualifier);
        vector_push(&plan->changes, (Change){MUTATION_DELETE_CELL, subject, true, 0});
    }
}

static uint64_t hash_column(const Cell *cell)
{
    return hash_seeded(cell->row, hash_seeded(cell->family, hash_bytes(cell->qualifier)));
}

/*
 * Versions whose times differ by less than a millisecond become one. An export lists them newest
 * first, so there the one that came before must stand, even from the batch before.
 */
static bool is_outranked(Plan *plan, const Edit *edit, LastPut *previous)
{
    const Cell *cell = &edit->mutation.cell;
    if (edit->position == 0 && plan->last_put.time && plan->last_put.cell_hash == hash_column(cell))
        *previous = plan->last_put;
    bool outranked = previous->time / 1000 == cell->time / 1000 && previous->time > cell->time;
    if (!outranked)
        previous->time = cell->time;
    return outranked;
}

static void add_put(Plan *plan, Cell cell, bool may_be_marked, uint32_t round)
{
    vector_push(&plan->changes, (Change){MUTATION_PUT, cell, false, round});
    cell.verbatim = mark_is_needed(&cell);
    if (plan->with_marks && (cell.verbatim || may_be_marked || plan->marks_all))
        vector_push(&plan->changes, (Change){MUTATION_PUT, cell, true, round});
    plan->latest_put = MAX(plan->latest_put, cell.time);
}

void plan_fill_in_time(Plan *plan, const Edit *edit, int64_t milliseconds)
{
    int64_t time = time_from_hbase(milliseconds);
    record_set_time(plan->batch->records.data + edit->position, time);
    if (edit_is_automatic(edit) && edit->position >= plan->assigned_at) {
        plan->batch->assigned_time = time;
        plan->assigned_at = edit->position;
    }
}

/* Each put has a round to itself, since HBase counts a request's versions of a cell as one. */
static void plan_puts(Plan *plan, Edits column, Dating *dating)
{
    size_t automatic = 0; /* those still to come */
    for (size_t i = 0; i < column.count; i++)
        automatic += edit_is_automatic(&column.items[i]);
    LastPut previous = {0};
    uint32_t round = 0;
    for (size_t i = 0; i < column.count; i++) {
        const Edit *edit = &column.items[i];
        if (edit->mutation.kind != MUTATION_PUT)
            continue;
        Cell cell = edit->mutation.cell;
        bool dated = !edit_is_automatic(edit);
        automatic -= !dated;
        bool lost = edit->position < dating->first_alive ||
                    (dated ? is_outranked(plan, edit, &previous)
                           : automatic >= dating->family->options.versions);
        int64_t next = MIN(dating->newest, INT64_MAX - 2) + 1;
        cell.time = dated ? cell.time / 1000 : MAX(plan->earliest, next);
        plan_fill_in_time(plan, edit, cell.time);
        if (edit->position == plan->final_at && previous.time % 1000)
            plan->final_put = (LastPut){hash_column(&cell), previous.time, 0};
        if (lost)
            continue;
        bool masked =
            cell.time <= dating->deleted || (dating->empty_deleted && !cell.qualifier.len);
        round = MAX(round, masked);
        add_put(plan, cell, dated && dating->marked, round++);
        dating->newest = MAX(dating->newest, cell.time);
        dating->marked |= mark_is_needed(&cell);
    }
}

static void plan_column(Plan *plan, Edits column, const Existing *existing, Dating dating)
{
    const Cell *cell = &column.items[0].mutation.cell;
    Cells ahead = cells_of_column(existing->ahead, cell->family, cell->qualifier);
    Cells marks = existing_marks(existing, cell);
    for (size_t i = column.count; i-- > 0;) {
        if (column.items[i].mutation.kind == MUTATION_DELETE_CELL) {
            add_delete(plan, &column.items[i], ahead, marks, &dating);
            break;
        }
    }
    dating.newest = newest_of(ahead, dating.deleted);
    dating.marked = marks.count > 0;
    plan_puts(plan, column, &dating);
}

static void plan_row(Plan *plan, Edits row, const Existing *existing)
{
    for (Edits family; edits_take_group(&row, BY_FAMILY, &family);) {
        Slice name = family.items[0].mutation.cell.family;
        Dating dating = {schema_find_family(&plan->descriptor->schema, name), .deleted = -1};
        for (Edits column; edits_take_group(&family, BY_COLUMN, &column);) {
            const Edit *last = &column.items[column.count - 1];
            if (last->mutation.kind != MUTATION_DELETE_FAMILY) {
                plan_column(plan, column, existing, dating);
                continue;
            }
            add_delete(plan, last, cells_of_family(existing->ahead, name), existing->marks,
                       &dating);
            if (cells_of_family(existing->empty, name).count)
                delete_empty_qualifier(plan, &last->mutation.cell, &dating);
        }
    }
}

/* ---- The whole batch ---- */

/* Plans as many rows as one lookup can ask about, and takes them from `rest`. */
static int plan_some_rows(Plan *plan, Edits *rest, Lookup *lookup)
{
    Edits rows = *rest;
    lookup_begin(lookup, plan->table);
    for (Edits row; lookup->gets.count < PROBE_ROWS && edits_take_group(rest, BY_ROW, &row);)
        existing_ask(plan, row, lookup);
    rows.count -= rest->count;
    int result = lookup->gets.count ? lookup_finish(lookup) : 0;

    size_t answer = 0;
    for (Edits row; result == 0 && edits_take_group(&rows, BY_ROW, &row);) {
        Existing existing = existing_take(plan, row, lookup, &answer);
        plan_row(plan, row, &existing);
    }
    return result;
}

/* A bulk load is dated after all that this mount has written, unless that lies far ahead. */
static void recall_times(Plan *plan)
{
    HbaseTable *table = plan->table;
    plan->now = clock_wall(store_clock(table->table.store)) / MILLISECOND;
    pthread_mutex_lock(&table->cluster->lock);
    plan->careful = !plan_is_bulk(plan) || table->latest_put >= plan->now + LEAD_MAX;
    int64_t latest = MAX(table->latest_delete, plan->careful ? 0 : table->latest_put);
    plan->earliest = MAX(MAX(plan->earliest, plan->now), latest + 1);
    if (table->last_put.change_count == table_change_count(&table->table))
        plan->last_put = table->last_put;
    pthread_mutex_unlock(&table->cluster->lock);
}

static void remember_times(const Plan *plan)
{
    HbaseTable *table = plan->table;
    pthread_mutex_lock(&table->cluster->lock);
    table->latest_put = MAX(table->latest_put, plan->latest_put);
    table->latest_delete = MAX(table->latest_delete, plan->latest_delete);
    pthread_mutex_unlock(&table->cluster->lock);
}

void plan_note_written(const Plan *plan)
{
    HbaseTable *table = plan->table;
    pthread_mutex_lock(&table->cluster->lock);
    table->last_put = plan->final_put;
    table->last_put.change_count = table_change_count(&table->table) + 1;
    pthread_mutex_unlock(&table->cluster->lock);
}

static int compare_rounds(const void *left, const void *right)
{
    const Change *a = left;
    const Change *b = right;
    return a->round != b->round ? (a->round > b->round) - (a->round < b->round)
                                : slice_compare(a->cell.row, b->cell.row);
}

int plan_make(Plan *plan)
{
    recall_times(plan);
    vector_reserve(&plan->changes, plan->edits.count);
    Edits rest = {plan->edits.items, plan->edits.count};
    Lookup lookup = {0};
    int result = 0;
    while (result == 0 && rest.count)
        result = plan_some_rows(plan, &rest, &lookup);
    lookup_free(&lookup);
    remember_times(plan);

    for (size_t i = 0; i < plan->changes.count; i++) {
        if (plan->changes.items[i].round) {
            vector_sort(&plan->changes, compare_rounds);
            break;
        }
    }
    return result;
}
