/*
 * Retention. A tier hides what is older than its retention from the moment that it is, so freeing
 * the space changes no answer and can wait: for the hour of grace, and until there is enough to be
 * worth rewriting the chunks at the edge.
 */
#include "tsdb/storage/storage.h"

typedef struct Expiry {
    Database *database;
    Measurement *measurement;
    Effort effort;
    int64_t now;
    bool freed;
} Expiry;

/* The time from which the tier's data must stay. */
static int64_t kept_from(const Expiry *expiry, const Tier *tier)
{
    if (expiry->effort == EFFORT_DUE && tier->shortened_at > expiry->now - GRACE)
        return NO_START;
    return tier_horizon(tier, expiry->now);
}

static bool is_due(const Expiry *expiry, const Tier *tier, Shelf shelf, TimeRange range)
{
    Extents extents = extents_within(&expiry->measurement->extents, shelf, range);
    if (!extents.count || expiry->effort == EFFORT_THOROUGH)
        return extents.count;
    int64_t slack = MIN(MAX(tier->retention / 8, NANOS_PER_HOUR / 2), PARTITION_WIDTH);
    TimeRange oldest = extents.items[0].range;
    return oldest.to <= range.to || oldest.from <= time_add(range.to, -slack);
}

/* Tells auto/ to look elsewhere, even if the retention is later made longer. */
static void note_loss(Expiry *expiry, const Tier *tier, int64_t before)
{
    pthread_mutex_lock(&expiry->database->lock);
    int64_t *complete_from = &expiry->measurement->complete_from[tier->slot];
    *complete_from = MAX(*complete_from, before);
    pthread_mutex_unlock(&expiry->database->lock);
    expiry->freed = true;
}

static int free_live(Expiry *expiry, TimeRange range, int64_t width)
{
    const Settings *settings = &expiry->database->settings;
    if (!is_due(expiry, &settings->tiers[0], SHELF_LIVE, range))
        return 0;
    TimeRange held =
        extents_range(extents_within(&expiry->measurement->extents, SHELF_LIVE, range));
    range.to = MIN(range.to, time_ceil(held.to, width));
    Settlement settlement = {expiry->measurement, NULL, range, width,
                             .spares_new = expiry->effort == EFFORT_DUE};
    for (size_t i = 0; i < settings->tier_count; i++) {
        Keeper keeper = {&settings->tiers[i], kept_from(expiry, &settings->tiers[i])};
        if (keeper.from < range.to)
            settlement.keepers[settlement.keeper_count++] = keeper;
        if (keeper.from > held.from)
            note_loss(expiry, keeper.tier, MIN(keeper.from, range.to));
    }
    return storage_settle(expiry->database, &settlement);
}

/* The part of the first extent in `range` that has points still owed their grace, or NO_TIME. */
static TimeRange first_in_grace(const Expiry *expiry, TimeRange range)
{
    Extents extents = extents_within(&expiry->measurement->extents, SHELF_LIVE, range);
    for (size_t i = 0; expiry->effort == EFFORT_DUE && i < extents.count; i++) {
        int64_t oldest = extent_oldest_since(&extents.items[i], expiry->now - GRACE);
        if (oldest != NO_END)
            return (TimeRange){oldest, MAX(extents.items[i].range.to, oldest + 1)};
    }
    return NO_TIME;
}

static int expire_live(Expiry *expiry)
{
    const Settings *settings = &expiry->database->settings;
    int64_t width = settings->tiers[settings->tier_count - 1].width;
    TimeRange rest = {NO_START, time_floor(kept_from(expiry, &settings->tiers[0]), width)};
    int result = 0;
    if (storage_has_unflushed(expiry->database, expiry->measurement, rest))
        result = storage_flush(expiry->database);
    while (result == 0 && !range_is_empty(rest)) {
        TimeRange spared = first_in_grace(expiry, rest);
        TimeRange before = {rest.from, MIN(rest.to, time_floor(spared.from, width))};
        result = free_live(expiry, before, width);
        rest.from = range_is_empty(spared) ? NO_END : time_ceil(spared.to, width);
    }
    return result;
}

/* `tier` is NULL if it was dropped. */
static int expire_shelf(Expiry *expiry, const Tier *tier, Shelf shelf)
{
    TimeRange range = {NO_START, tier ? kept_from(expiry, tier) : NO_END};
    Extents extents = extents_within(&expiry->measurement->extents, shelf, range);
    if (!extents.count || (tier && !is_due(expiry, tier, shelf, range)))
        return 0;
    if (tier)
        note_loss(expiry, tier, MIN(range.to, time_ceil(extents_range(extents).to, tier->width)));
    expiry->freed = true;
    return storage_trim(expiry->database, &(Trim){expiry->measurement, shelf, NULL, NULL, range});
}

static int expire_slot(Expiry *expiry, unsigned slot)
{
    const Settings *settings = &expiry->database->settings;
    const Tier *tier = NULL;
    for (size_t i = 0; i < settings->tier_count; i++)
        if (settings->tiers[i].slot == slot)
            tier = &settings->tiers[i];
    int result = expire_shelf(expiry, tier, shelf_of_points(slot));
    return result < 0 ? result : expire_shelf(expiry, tier, shelf_of_spans(slot));
}

/* Series that end before anything that is left are gone, and finding that out reads nothing. */
static int reap_expired(Database *database, Measurement *measurement)
{
    int64_t oldest = NO_END;
    for (size_t i = 0; i < measurement->extents.count; i++)
        oldest = MIN(oldest, measurement->extents.items[i].range.from);
    pthread_mutex_lock(&database->gate);
    int result = storage_reap(database, &(Trim){measurement, .range = {NO_START, oldest}});
    pthread_mutex_unlock(&database->gate);
    return result;
}

/* As a crash can leave one, between the removal of its last points and its own. */
static bool is_abandoned(Database *database, const Measurement *measurement)
{
    return !measurement->extents.count && !storage_has_unflushed(database, measurement, ALL_TIME);
}

int storage_expire(Database *database, Effort effort)
{
    MeasurementList measurements = {0};
    storage_list_measurements(database, &measurements);
    int64_t now = database_now(database);
    int result = 0;
    for (size_t i = 0; result == 0 && i < measurements.count; i++) {
        Expiry expiry = {database, measurements.items[i], effort, now, false};
        result = expire_live(&expiry);
        for (unsigned slot = 0; result == 0 && slot < TIER_MAX; slot++)
            result = expire_slot(&expiry, slot);
        if (result == 0 && (expiry.freed || is_abandoned(database, expiry.measurement)))
            result = reap_expired(database, expiry.measurement);
    }
    vector_free(&measurements);
    return result;
}
