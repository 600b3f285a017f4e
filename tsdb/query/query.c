/* A query: one pass, or for one that follows, one after another. */
#include "engine/base/error.h"
#include "tsdb/query/pass.h"
#include "tsdb/sharing.h"

struct Query {
    Database *database;
    const QuerySpec *spec;
    Pass pass;
    uint64_t rows;
    Tap tap;
};

static void wake_follower(Tap *tap)
{
    Waker *waker = CONTAINER_OF(tap, Query, tap)->spec->follow;
    waker->wake(waker);
}

int query_open(Database *database, const QuerySpec *spec, Query **query)
{
    if (spec->follow && database->leased)
        return error_set(ENOTSUP, "follow=yes cannot see what other clients of this store write");
    int result = sharing_refresh(database);
    if (result < 0)
        return result;
    Query *opened = NEW(Query);
    opened->database = database_retain(database);
    opened->spec = spec;
    opened->tap = (Tap){.measurement = spec->selector.measurement,
                        .most = MAX(store_budget(database->store)->limit / 32, MIB),
                        .wake = wake_follower};
    result = pass_open(&opened->pass, database, spec, spec->follow ? &opened->tap : NULL, NULL);
    if (result < 0) {
        query_close(opened);
        return result;
    }
    counter_add(&database->tsdb->figures.queries, 1);
    *query = opened;
    return 0;
}

void query_close(Query *query)
{
    if (!query)
        return;
    Database *database = query->database;
    if (query->spec->follow) {
        pthread_mutex_lock(&database->lock);
        for (size_t i = 0; i < database->taps.count; i++)
            if (database->taps.items[i] == &query->tap)
                database->taps.items[i] = database->taps.items[--database->taps.count];
        pthread_mutex_unlock(&database->lock);
    }
    buffer_free(&query->tap.rows);
    pass_free(&query->pass);
    database_release(database);
    free(query);
}

static int follow(Query *query)
{
    Database *database = query->database;
    pthread_mutex_lock(&database->lock);
    bool has_news = query->tap.has_news;
    pthread_mutex_unlock(&database->lock);
    if (database->dropped)
        return QUERY_END;
    if (!has_news)
        return QUERY_IDLE;
    const Plan *plan = &query->pass.plan;
    Resumption resumption = {plan->chosen, plan->points_from != NO_END, plan->range.to};
    if (!resumption.is_points && resumption.buckets_from >= query->spec->selector.range.to)
        return QUERY_END;
    pass_free(&query->pass);
    int result = pass_open(&query->pass, database, query->spec, &query->tap, &resumption);
    return result < 0 ? result : QUERY_RENEWED;
}

int query_next(Query *query, Row *row)
{
    if (query->spec->limit && query->rows == query->spec->limit)
        return QUERY_END;
    int result = pass_next(&query->pass, row);
    query->rows += result > 0;
    if (result != 0)
        return result < 0 ? result : QUERY_ROW;
    return query->spec->follow ? follow(query) : QUERY_END;
}

const Heading *query_heading(const Query *query)
{
    return &query->pass.plan.heading;
}

void query_group_tags(const Query *query, uint32_t group, Slice *values)
{
    const Pass *pass = &query->pass;
    const Series *series = pass_member(pass, pass->groups.starts[group])->series;
    for (size_t i = 0; i < pass->plan.keys.count; i++)
        values[i] = series_tag(pass->catalog, series, pass->plan.keys.items[i], i);
}

uint64_t query_row_bound(Query *query)
{
    uint64_t limit = query->spec->limit;
    uint64_t bound = pass_row_bound(&query->pass);
    return limit ? MIN(bound, limit) : bound;
}

bool query_is_light(const Query *query)
{
    const Pass *pass = &query->pass;
    return !query->spec->follow && query->spec->fill == FILL_NONE &&
           !store_traits(pass->database->store).shared && pass_is_light(pass);
}

static void name_tiers(const Pass *pass, QueryReport *report)
{
    const Plan *plan = &pass->plan;
    char *at = report->tiers;
    unsigned named = 0;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const Piece *piece = &plan->pieces.items[i];
        if (named >> piece->tier.slot & 1 ||
            range_is_empty(feed_stored_range(&pass->feed, piece, plan->range)))
            continue;
        at = stpcpy(named ? stpcpy(at, ", ") : at, piece->tier.name);
        named |= 1U << piece->tier.slot;
    }
    if (!named)
        stpcpy(at, plan->chosen.name);
}

void query_report(const Query *query, QueryReport *report)
{
    const Pass *pass = &query->pass;
    *report = pass->feed.report;
    report->series = pass->members.count;
    const Buffer *recent = &pass->feed.recent;
    for (size_t at = 0; at < recent->len; at += row_size(recent->data + at))
        report->unflushed_points++;
    name_tiers(pass, report);
}
