#include "tests/unit/tsdb/rig.h"

#include <inttypes.h>

static void open_all(Rig *rig)
{
    LsmOptions options = {sim_disk_as_disk(rig->sim), &rig->clock.clock, rig->memory,
                          .stepped = !rig->threaded};
    assert_ok(lsm_open(&options, &rig->store));
    assert_ok(tsdb_open(rig->store, rig->threaded ? TSDB_THREADED : TSDB_STEPPED, &rig->tsdb));
    int result = tsdb_create_database(rig->tsdb, SLICE("d"));
    assert_ok(result == -EEXIST ? 0 : result);
    assert_ok(tsdb_open_database(rig->tsdb, SLICE("d"), &rig->database));
    assert_ok(ingest_open(rig->database, SLICE_EMPTY, &rig->ingest));
}

static void close_all(Rig *rig)
{
    ingest_close(rig->ingest);
    database_release(rig->database);
    assert_ok(tsdb_close(rig->tsdb));
    assert_ok(store_close(rig->store));
}

void rig_start(Rig *rig, SimDisk *sim, size_t memory, int64_t now)
{
    *rig = (Rig){.sim = sim, .memory = memory};
    manual_clock_init(&rig->clock, now / NANOS_PER_MICRO);
    open_all(rig);
}

void rig_stop(Rig *rig)
{
    close_all(rig);
    sim_disk_free(rig->sim);
    buffer_free(&rig->text);
}

void rig_reopen(Rig *rig, bool kill)
{
    SimDisk *left = kill ? sim_disk_after_kill(rig->sim) : NULL;
    close_all(rig);
    if (left) {
        sim_disk_free(rig->sim);
        rig->sim = left;
    }
    open_all(rig);
}

int rig_setup(void **state)
{
    *state = NEW(Rig);
    rig_start(*state, sim_disk_new(), 16 * MIB, RIG_START);
    return 0;
}

int rig_teardown(void **state)
{
    rig_stop(*state);
    free(*state);
    return 0;
}

int64_t rig_now(Rig *rig)
{
    return store_expiry_time(rig->store) * NANOS_PER_MICRO;
}

void rig_advance(Rig *rig, int64_t duration)
{
    manual_clock_advance(&rig->clock, duration / NANOS_PER_MICRO);
}

void rig_settle(Rig *rig)
{
    for (int worked = 1, steps = 0; worked; steps++) {
        assert_true(steps < 10000);
        assert_ok(worked = tsdb_step(rig->tsdb));
        if (!worked)
            assert_ok(worked = lsm_step(rig->store));
    }
}

int rig_add(Rig *rig, const char *host, int64_t time, double value)
{
    Tag tag = {SLICE("host"), slice_of(host)};
    PointField field = {SLICE("v"), TYPE_FLOAT, {.real = value}, {0}};
    return ingest_add(rig->ingest, &(Point){MEASUREMENT, &tag, 1, &field, 1, true, time});
}

void rig_commit(Rig *rig)
{
    assert_ok(ingest_commit(rig->ingest));
}

void rig_set_retention(Rig *rig, const char *tier, int64_t retention)
{
    assert_ok(database_set_retention(rig->database, slice_of(tier), retention));
}

QuerySpec rig_spec(const char *section, const char *aggregates)
{
    static _Thread_local Aggregate parsed[16];
    QuerySpec spec = {.selector = {MEASUREMENT, .range = ALL_TIME},
                      .tier = slice_of(section),
                      .aggregates = parsed};
    spec.reading = slice_is(spec.tier, "auto")   ? READ_AUTO
                   : slice_is(spec.tier, "last") ? READ_LAST
                                                 : READ_TIER;
    for (Slice rest = slice_of(aggregates), name; rest.len;) {
        slice_cut(&rest, ',', &name);
        assert_ok(aggregate_parse(name, &parsed[spec.aggregate_count++]));
    }
    return spec;
}

static void append_row(const Query *query, const Row *row, Buffer *out)
{
    const Heading *heading = query_heading(query);
    Slice tags[8];
    assert_true(heading->tag_count <= COUNT_OF(tags));
    query_group_tags(query, row->group, tags);
    buffer_printf(out, "%" PRId64, (row->time - RIG_START) / NANOS_PER_SECOND);
    for (size_t i = 0; i < heading->tag_count; i++)
        buffer_printf(out, " %.*s", SLICE_ARGS(tags[i]));
    for (size_t i = 0; i < heading->column_count; i++) {
        if (row->types[i] == TYPE_NONE)
            buffer_printf(out, " -");
        else if (row->types[i] == TYPE_STRING)
            buffer_printf(out, " %.*s", SLICE_ARGS(value_text(row->values[i])));
        else
            buffer_printf(out, " %.12g", value_as_double(row->types[i], row->values[i]));
    }
    buffer_append_byte(out, '\n');
}

const char *rig_read(Rig *rig, const QuerySpec *spec)
{
    rig->text.len = 0;
    Query *query = NULL;
    int result = query_open(rig->database, spec, &query);
    Row row;
    while (result >= 0 && (result = query_next(query, &row)) == QUERY_ROW)
        append_row(query, &row, &rig->text);
    query_close(query);
    assert_ok(!query && result == -ENOENT ? 0 : result);
    return buffer_text(&rig->text);
}

QueryReport rig_explain(Rig *rig, const QuerySpec *spec)
{
    Query *query;
    assert_ok(query_open(rig->database, spec, &query));
    Row row;
    for (int state = QUERY_ROW; state == QUERY_ROW;)
        assert_ok(state = query_next(query, &row));
    QueryReport report;
    query_report(query, &report);
    query_close(query);
    return report;
}
