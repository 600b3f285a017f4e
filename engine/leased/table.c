/* A leased table's side of the table interface, and its commits. */
#include "engine/base/coding.h"
#include "engine/base/error.h"
#include "engine/leased/state.h"

#include <glib.h>
#include <inttypes.h>
#include <unistd.h>

#define LOG_CELL_BYTES MIB

static Leased *leased_of(Table *table)
{
    return CONTAINER_OF(table, Leased, table);
}

Table *leased_table(Leased *leased)
{
    return &leased->table;
}

/* A batch as it goes to the base table. */
typedef struct Commit {
    uint64_t number;
    Batch batch;
    Buffer row;
    Buffer touched; /* rows that have yet to go in a cell of the log */
    uint64_t log_cells;
    bool reshapes;
} Commit;

/* Cells have the time 0, which spares the back end from finding one. */
static int add_cell(Commit *commit, uint64_t number, Slice value)
{
    char storage[NUMBER_SIZE];
    return batch_put(&commit->batch, &(Cell){buffer_slice(&commit->row), BASE_FAMILY,
                                             number_qualifier(number, storage), value, .time = 0});
}

static int add_log_cell(Commit *commit)
{
    log_row(commit->number, &commit->row);
    int result = add_cell(commit, commit->log_cells++, buffer_slice(&commit->touched));
    commit->touched.len = 0;
    return result;
}

static int add_mutation(const Leased *leased, Commit *commit, const Mutation *mutation)
{
    const Cell *cell = &mutation->cell;
    bool puts = mutation->kind == MUTATION_PUT;
    if (cell->qualifier.len || (puts && !cell->value.len))
        return error_set(ENOTSUP, "a leased table has no qualifiers and no empty values");
    int result = leased_row(leased, cell->family, cell->row, &commit->row);
    if (result < 0)
        return result;
    commit->reshapes |= commit->row.data[0] != ROW_FIRST_FAMILY;
    encode_slice(&commit->touched, buffer_slice(&commit->row));
    result = add_cell(commit, commit->number, puts ? cell->value : SLICE_EMPTY);
    return result == 0 && commit->touched.len >= LOG_CELL_BYTES ? add_log_cell(commit) : result;
}

static int send_commit(Leased *leased, Commit *commit)
{
    int result = table_write(leased->base, &commit->batch);
    if (result < 0) {
        lease_lose(leased);
        return result;
    }
    Control control = control_copy(&leased->control);
    control.written = control.next++;
    if (commit->reshapes)
        control.reshaped = control.written;
    return lease_publish(leased, &control);
}

static int write_batch(Table *table, const Check *check, Batch *batch)
{
    if (check)
        return error_set(ENOTSUP, "a leased table has one writer, and so no checks");
    Leased *leased = leased_of(table);
    pthread_mutex_lock(&leased->turn);
    int result = lease_own(leased);
    Commit commit = {.number = leased->control.next};
    Mutation mutation;
    for (size_t at = 0; result == 0 && batch_next(batch, &at, &mutation);)
        result = add_mutation(leased, &commit, &mutation);
    if (result == 0)
        result = add_log_cell(&commit);
    if (result == 0)
        result = send_commit(leased, &commit);
    pthread_mutex_unlock(&leased->turn);
    batch_free(&commit.batch);
    buffer_free(&commit.row);
    buffer_free(&commit.touched);
    return result < 0 ? result : 1;
}

static int erase(Table *table, Slice family, KeyRange range)
{
    Column column = {.family = family, .whole_family = true};
    Scan scan = {.range = range, .columns = &column, .column_count = 1};
    return table_delete_matching(table, &scan, &(uint64_t){0});
}

static int read_schema(Table *table, Schema *schema)
{
    const Leased *leased = leased_of(table);
    for (size_t i = 0; i < leased->families.count; i++) {
        Family family = {.options.versions = 1};
        bytes_copy(family.name, leased->families.items[i]);
        vector_push(&schema->families, family);
    }
    return 0;
}

static int flush(Table *table)
{
    return table_flush(leased_of(table)->base);
}

static int compact(Table *table, CompactionKind kind)
{
    return table_compact(leased_of(table)->base, kind);
}

static int drop(Table *table)
{
    return table_drop(leased_of(table)->base);
}

static void destroy(Table *table)
{
    Leased *leased = leased_of(table);
    table_release(leased->base);
    control_free(&leased->control);
    buffer_free(&leased->name);
    vector_free(&leased->families);
    pthread_mutex_destroy(&leased->turn);
    pthread_mutex_destroy(&leased->lock);
    table_deinit(table);
    free(leased);
}

/* The rest are not to be called: see leased.h. */
static const TableOps table_ops = {
    .schema = read_schema,
    .write = write_batch,
    .erase = erase,
    .snapshot = leased_snapshot_adopted,
    .flush = flush,
    .compact = compact,
    .drop = drop,
    .destroy = destroy,
};

Leased *leased_new(Table *base, const Slice *families, size_t count)
{
    Leased *leased = NEW(Leased);
    table_init(&leased->table, &table_ops, base->store, base->space, slice_of(base->name),
               (KeyLayout){0});
    leased->base = base;
    for (size_t i = 0; i < count; i++)
        vector_push(&leased->families, families[i]);
    buffer_printf(&leased->name, "%s:%d:%08" PRIx32, g_get_host_name(), (int)getpid(),
                  g_random_int());
    pthread_mutex_init(&leased->turn, NULL);
    pthread_mutex_init(&leased->lock, NULL);
    leased_forget(leased);
    return leased;
}
