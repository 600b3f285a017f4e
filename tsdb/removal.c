/* The commands that remove points: from every tier, or from one. */
#include "engine/base/error.h"
#include "tsdb/catalog/select.h"
#include "tsdb/rollup/span.h"
#include "tsdb/storage/storage.h"

/* What a selector names. */
typedef struct Target {
    Measurement *measurement;
    SeriesList series;       /* if there are filters */
    VECTOR(ValueType) types; /* by field */
    bool *wanted;
    FieldSet fields;
} Target;

static int find_fields(const Selector *selector, Target *target)
{
    const Measurement *measurement = target->measurement;
    for (size_t i = 0; i < measurement->fields.count; i++)
        vector_push(&target->types, measurement->fields.items[i]->type);
    target->wanted = NEW_ARRAY(bool, measurement->fields.count);
    target->fields = (FieldSet){target->wanted, measurement->fields.count};
    for (size_t i = 0; i < selector->field_count; i++) {
        Field *field;
        int result = select_field(measurement, selector->fields[i], &field);
        if (result < 0)
            return result;
        target->wanted[field->id] = true;
    }
    return 0;
}

static int find_target(Database *database, const Selector *selector, Target *target)
{
    pthread_mutex_lock(&database->lock);
    int result = select_measurement(database->catalog, selector->measurement, &target->measurement);
    if (result == 0 && selector->filter_count)
        result = select_series(database->catalog, target->measurement, selector, &target->series);
    if (result == 0)
        result = find_fields(selector, target);
    pthread_mutex_unlock(&database->lock);
    if (result == 0 && storage_has_unflushed(database, target->measurement, ALL_TIME))
        result = storage_flush(database);
    return result;
}

/* Frees the target, and ends the maintenance. */
static int finish_removal(Database *database, Target *target, int result)
{
    vector_free(&target->series);
    vector_free(&target->types);
    free(target->wanted);
    if (result == 0)
        result = database_renew_catalog(database);
    database_end_maintenance(database);
    return result;
}

static Trim trim_of(const Target *target, const Selector *selector)
{
    return (Trim){target->measurement, SHELF_LIVE, selector->filter_count ? &target->series : NULL,
                  selector->field_count ? &target->fields : NULL, selector->range};
}

/* ---- From every tier ---- */

/* 1 if one of the chunk's spans has points on both sides of `edge`, else 0. */
static int chunk_straddles(const Target *target, const Trim *trim, const Chunk *chunk, int64_t edge)
{
    Arena arena = {0};
    Frame frame;
    int result = chunk_decode(chunk, trim->fields, &arena, &frame);
    for (size_t i = 0; result == 0 && i < frame.count; i++) {
        const Track *spans = &frame.tracks[i];
        size_t position = times_before(spans->times, spans->count, edge);
        if (position == spans->count || spans->field >= target->types.count)
            continue;
        Summary summary;
        result = span_read(spans, position, target->types.items[spans->field], &summary, NULL);
        if (result == 0)
            result = summary.first_time < edge;
    }
    arena_free(&arena);
    return result;
}

/* Part of a span cannot be removed, and to take all of it or none would both be wrong. */
static int check_edge(Database *database, const Target *target, const Trim *trim, const Tier *tier,
                      int64_t edge)
{
    Walk walk;
    int result = walk_open(&walk, database->table, target->measurement, shelf_of_spans(tier->slot),
                           trim->series, (TimeRange){edge, time_ceil(edge, tier->width)});
    for (Chunk chunk; result == 0 && (result = walk_next(&walk, &chunk)) > 0;)
        result = chunk_straddles(target, trim, &chunk, edge);
    walk_close(&walk);
    if (result > 0)
        return error_set(EINVAL,
                         "the range cuts a %s bucket whose raw points have been freed; "
                         "give from= and to= in whole buckets of %s",
                         tier->name, tier->name);
    return result;
}

static int delete_target(Database *database, const Target *target, Trim trim)
{
    int result = 0;
    for (size_t i = database->settings.tier_count; result == 0 && --i;) {
        const Tier *tier = &database->settings.tiers[i];
        result = check_edge(database, target, &trim, tier, trim.range.from);
        if (result == 0)
            result = check_edge(database, target, &trim, tier, trim.range.to);
    }
    for (; result == 0 && trim.shelf <= shelf_of_spans(TIER_MAX - 1); trim.shelf++)
        result = storage_trim(database, &trim);
    if (result == 0 && !trim.series && !trim.fields) {
        pthread_mutex_lock(&database->lock);
        seals_lift(&target->measurement->seals, trim.range);
        pthread_mutex_unlock(&database->lock);
    }
    return result < 0 ? result : storage_reap(database, &trim);
}

int database_delete(Database *database, const Selector *selector)
{
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    pthread_mutex_lock(&database->gate);
    Target target = {0};
    result = find_target(database, selector, &target);
    if (result == 0 && !range_is_empty(selector->range))
        result = delete_target(database, &target, trim_of(&target, selector));
    pthread_mutex_unlock(&database->gate);
    return finish_removal(database, &target, result);
}

/* ---- From one tier ---- */

static int settle_for_others(Database *database, const Tier *tier, const Trim *trim)
{
    Settlement settlement = {trim->measurement, trim->series, trim->range, tier->width,
                             .seals_gaps = true};
    for (size_t i = 0; i < database->settings.tier_count; i++)
        if (&database->settings.tiers[i] != tier)
            settlement.keepers[settlement.keeper_count++] =
                (Keeper){&database->settings.tiers[i], NO_START};
    return storage_settle(database, &settlement);
}

static int remove_from_tier(Database *database, const Tier *tier, Trim trim)
{
    Measurement *measurement = trim.measurement;
    trim.range = range_of_buckets(trim.range, tier->width);
    trim.range.from = MAX(trim.range.from, tier_horizon(tier, database_now(database)));
    pthread_mutex_lock(&database->lock);
    TimeRange shown = measurement_range(measurement, tier, trim.range);
    TimeRange older = measurement_range(measurement, tier, (TimeRange){NO_START, trim.range.from});
    if (!trim.series && !range_is_empty(shown) && range_is_empty(older))
        measurement->complete_from[tier->slot] =
            MAX(measurement->complete_from[tier->slot], time_ceil(shown.to, tier->width));
    pthread_mutex_unlock(&database->lock);
    if (range_is_empty(shown))
        return 0;

    int result = settle_for_others(database, tier, &trim);
    for (trim.shelf = shelf_of_points(tier->slot);
         result == 0 && trim.shelf <= shelf_of_spans(tier->slot); trim.shelf++)
        result = storage_trim(database, &trim);
    pthread_mutex_lock(&database->gate);
    if (result == 0)
        result = storage_reap(database, &trim);
    pthread_mutex_unlock(&database->gate);
    return result;
}

int database_remove(Database *database, Slice tier_name, const Selector *selector)
{
    if (selector->field_count)
        return error_set(EINVAL, "fields cannot be removed from one tier alone; "
                                 "use the command delete with fields=");
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    const Tier *tier;
    Target target = {0};
    result = settings_select_tier(&database->settings, tier_name, &tier);
    if (result == 0)
        result = find_target(database, selector, &target);
    if (result == 0)
        result = remove_from_tier(database, tier, trim_of(&target, selector));
    return finish_removal(database, &target, result);
}
