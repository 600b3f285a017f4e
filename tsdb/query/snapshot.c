/*
 * Opening a pass: taking, in one moment, all that it will read. It holds no head, which a slow
 * reader could keep in memory for ever. It copies its series' rows instead, and has the heads
 * flushed first if those are many.
 */
#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "tsdb/catalog/select.h"
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"
#include "tsdb/storage/storage.h"

typedef struct Opening {
    Pass *pass;
    Tap *tap;
    const Resumption *resumption;
    bool may_flush;
    Measurement *measurement;
    SeriesList series;
} Opening;

enum { SHOULD_FLUSH = 1 };

static Member member_of(const Series *series, size_t recent_start)
{
    return (Member){series, series->newest, (uint32_t)recent_start, 0};
}

/* ---- From the heads ---- */

static size_t unflushed_bytes(const Database *database, const SeriesList *series)
{
    size_t bytes = 0;
    for (size_t i = 0; i < series->count; i++) {
        for (size_t side = 0; side < COUNT_OF(database->heads); side++) {
            const HeadEntry *entry = head_find(&database->heads[side], series->items[i]);
            bytes += entry ? entry->bytes : 0;
        }
    }
    return bytes;
}

static void copy_rows(Pass *pass, Member *member)
{
    const Database *database = pass->database;
    Buffer *recent = &pass->feed.recent;
    bool late = false;
    for (unsigned turn = 1; turn <= 2; turn++) { /* the older head first */
        const Head *head = &database->heads[(database->filling + turn) % 2];
        const HeadEntry *entry = head_find(head, member->series);
        if (entry) {
            head_collect(head, entry, recent);
            late |= entry->late;
        }
    }
    member->recent_size = (uint32_t)recent->len - member->recent_start;
    if (late)
        rows_sort(recent->data + member->recent_start, member->recent_size);
}

static int take_stored(Opening *opening)
{
    Pass *pass = opening->pass;
    const Measurement *measurement = opening->measurement;
    Feed *feed = &pass->feed;
    TimeRange unflushed =
        range_hull(measurement->unflushed[0].range, measurement->unflushed[1].range);
    int64_t end = pass->plan.spec->reading == READ_LAST ? NO_END : pass->plan.range.to;
    for (size_t i = 0; i < pass->plan.pieces.count; i++)
        end = MAX(end, time_ceil(end, pass->plan.pieces.items[i].tier.width));
    bool needs_heads = unflushed.from < end;
    if (needs_heads && opening->may_flush &&
        unflushed_bytes(pass->database, &opening->series) > pass->memory / 8)
        return SHOULD_FLUSH;

    pass_make_room_for(pass, opening->series.count);
    for (size_t i = 0; i < opening->series.count; i++) {
        Member member = member_of(opening->series.items[i], feed->recent.len);
        if (needs_heads)
            copy_rows(pass, &member);
        vector_push(&pass->members, member);
    }
    feed->recent_range = feed->recent.len ? unflushed : NO_TIME;
    extents_copy(&feed->extents, &measurement->extents);
    feed->reads_most = shelf_reads_most(opening->series.count, measurement);
    return table_snapshot(pass->database->table, &feed->snapshot);
}

/* ---- From a tap ---- */

/* The tap's rows by series, each series' in the order written. */
static KeyedList order_tapped(const Tap *tap)
{
    KeyedList order = {0};
    for (size_t at = 0; at < tap->rows.len; at += row_size(tap->rows.data + at))
        vector_push(&order, (Keyed){row_series(tap->rows.data + at), at});
    keyed_sort(order.items, order.count);
    return order;
}

static void add_tapped_member(Pass *pass, const Series *series, const Tap *tap, const Keyed *rows,
                              size_t count)
{
    Feed *feed = &pass->feed;
    Member member = member_of(series, feed->recent.len);
    for (size_t i = 0; i < count; i++) {
        const char *row = tap->rows.data + rows[i].item;
        buffer_append(&feed->recent, (Slice){row, row_size(row)});
        feed->recent_range =
            range_hull(feed->recent_range, (TimeRange){row_time(row), row_time(row) + 1});
        member.newest = MAX(member.newest, row_time(row));
    }
    member.recent_size = (uint32_t)feed->recent.len - member.recent_start;
    rows_sort(feed->recent.data + member.recent_start, member.recent_size);
    vector_push(&pass->members, member);
}

/* Only the series that have new rows: with just those rows, or for last/ with all they have. */
static int take_tapped(Opening *opening)
{
    Pass *pass = opening->pass;
    const QuerySpec *spec = pass->plan.spec;
    KeyedList order = order_tapped(opening->tap);
    int result = 0;
    for (size_t start = 0, stop; result >= 0 && start < order.count; start = stop) {
        for (stop = start + 1;
             stop < order.count && order.items[stop].key == order.items[start].key;)
            stop++;
        Series *series = pass->catalog->series.items[order.items[start].key];
        result = select_test(pass->catalog, series, &spec->selector);
        if (result > 0 && spec->reading == READ_LAST)
            vector_push(&opening->series, series);
        else if (result > 0)
            add_tapped_member(pass, series, opening->tap, order.items + start, stop - start);
    }
    vector_free(&order);
    return result >= 0 && spec->reading == READ_LAST ? take_stored(opening) : MIN(result, 0);
}

/* ---- Opening ---- */

/* A query that follows gives each bucket once, when a later one has a point. */
static void stop_at_open_bucket(Opening *opening)
{
    Plan *plan = &opening->pass->plan;
    int64_t newest = NO_START;
    for (size_t i = 0; i < opening->series.count; i++)
        newest = MAX(newest, opening->series.items[i]->newest);
    if (newest != NO_START)
        newest = grid_start(&plan->period, grid_index(&plan->period, newest));
    plan->range.to = MAX(MIN(plan->range.to, newest), plan->range.from);
}

static int make_plan(Opening *opening)
{
    Pass *pass = opening->pass;
    Database *database = pass->database;
    Plan *plan = &pass->plan;
    const Resumption *resumption = opening->resumption;
    int result =
        select_measurement(pass->catalog, plan->spec->selector.measurement, &opening->measurement);
    if (result < 0)
        return result;
    plan->range = plan->spec->selector.range;
    if (resumption && !resumption->is_points)
        plan->range.from = resumption->buckets_from;
    const Tier *tier =
        resumption ? settings_find_tier(&database->settings, slice_of(resumption->tier.name))
                   : NULL;
    result =
        plan_route(plan, &database->settings, opening->measurement, database_now(database), tier);
    return result < 0 ? result : plan_columns(plan, opening->measurement);
}

static int take_snapshot(Opening *opening)
{
    Pass *pass = opening->pass;
    int result = make_plan(opening);
    if (result < 0)
        return result;
    pass->feed.plan = &pass->plan;
    pass->feed.measurement = opening->measurement->id;
    pass->feed.stored_fields = opening->measurement->fields.count;
    pass->feed.recent_range = NO_TIME;
    pass->feed.report.measurement_series = opening->measurement->series.count;
    if (opening->tap && opening->tap->overflowed)
        return error_set(ENOBUFS, "follow=yes fell too far behind the writers; read faster, or "
                                  "open it again with from=");
    if (opening->tap && opening->resumption && opening->resumption->is_points)
        return take_tapped(opening);
    result = select_series(pass->catalog, opening->measurement, &pass->plan.spec->selector,
                           &opening->series);
    if (result == 0 && opening->tap && pass->plan.points_from == NO_END)
        stop_at_open_bucket(opening);
    return result < 0 ? result : take_stored(opening);
}

static int attempt(Opening *opening, Database *database, const QuerySpec *spec)
{
    Pass *pass = opening->pass;
    *pass = (Pass){.database = database, .plan.spec = spec};
    pass_choose_memory(pass);
    pthread_mutex_lock(&database->lock);
    pass->catalog = catalog_retain(database->catalog);
    int result = take_snapshot(opening);
    if (result == 0 && opening->tap) {
        opening->tap->rows.len = 0;
        opening->tap->keeps_rows = pass->plan.points_from != NO_END;
        opening->tap->has_news = false;
        if (!opening->resumption)
            vector_push(&database->taps, opening->tap);
    }
    pthread_mutex_unlock(&database->lock);
    vector_free(&opening->series);
    return result;
}

/* The query is right without it, so it neither waits long for other work nor minds a failure. */
static void try_to_flush(Database *database)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    if (pthread_mutex_timedlock(&database->maintenance, &until) != 0)
        return;
    const atomic_bool *watched = cancel_watch(NULL); /* half a flush would only be done again */
    if (database_check_writable(database) == 0)
        storage_flush(database);
    cancel_watch(watched);
    database_end_maintenance(database);
}

int pass_open(Pass *pass, Database *database, const QuerySpec *spec, Tap *tap,
              const Resumption *resumption)
{
    Opening opening = {pass, tap, resumption, .may_flush = true};
    int result = attempt(&opening, database, spec);
    if (result == SHOULD_FLUSH) {
        pass_free(pass);
        try_to_flush(database);
        opening.may_flush = false;
        result = attempt(&opening, database, spec);
    }
    if (result < 0)
        return result;
    pass_account(pass);
    feed_start(&pass->feed);
    pass_survey(pass);
    return 0;
}
