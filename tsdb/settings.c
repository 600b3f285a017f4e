/* A database's tiers and settings. */
#include "engine/base/error.h"
#include "tsdb/sharing.h"
#include "tsdb/storage/meta.h"
#include "tsdb/storage/storage.h"

void database_settings(Database *database, Settings *settings)
{
    sharing_refresh(database);
    pthread_mutex_lock(&database->lock);
    *settings = database->settings;
    pthread_mutex_unlock(&database->lock);
}

const Tier *settings_find_tier(const Settings *settings, Slice name)
{
    for (size_t i = 0; i < settings->tier_count; i++)
        if (slice_is(name, settings->tiers[i].name))
            return &settings->tiers[i];
    return NULL;
}

int settings_select_tier(const Settings *settings, Slice name, const Tier **tier)
{
    *tier = settings_find_tier(settings, name);
    return *tier ? 0 : error_set(ENOENT, "there is no tier %s", QUOTE(name));
}

int64_t tier_horizon(const Tier *tier, int64_t now)
{
    if (tier->retention == KEEP_FOREVER)
        return NO_START;
    return time_ceil(time_add(now, -tier->retention), tier->width);
}

int database_write_settings(Database *database, const Settings *settings, uint64_t journal_start)
{
    Batch batch = {0};
    int result = meta_put_settings(&batch, settings, journal_start);
    if (result == 0)
        result = database_write(database, &batch);
    batch_free(&batch);
    return result;
}

static int save_settings(Database *database, const Settings *settings)
{
    pthread_mutex_lock(&database->lock);
    int result = database_write_settings(database, settings, database->journal_start);
    if (result == 0)
        database->settings = *settings;
    pthread_mutex_unlock(&database->lock);
    return result;
}

int database_set_max_series(Database *database, uint64_t max_series)
{
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    Settings settings = database->settings;
    settings.max_series = max_series;
    result = save_settings(database, &settings);
    database_end_maintenance(database);
    return result;
}

int database_set_retention(Database *database, Slice tier_name, int64_t retention)
{
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    Settings settings = database->settings;
    const Tier *found;
    result = settings_select_tier(&settings, tier_name, &found);
    if (result == 0) {
        Tier *tier = &settings.tiers[found - settings.tiers];
        if (retention < tier->retention)
            tier->shortened_at = database_now(database);
        tier->retention = retention;
        result = save_settings(database, &settings);
    }
    database_end_maintenance(database);
    return result;
}

/* ---- A new tier shares the live shelf; what has left that is copied from another tier. ---- */

static int copy_chunk(Editor *editor, Place place, const Chunk *chunk, Arena *arena)
{
    Frame frame;
    int result = chunk_decode(chunk, NULL, arena, &frame);
    if (result == 0)
        result = editor_put(editor, place, &frame);
    arena_reset(arena);
    return result < 0 ? result : editor_checkpoint(editor);
}

static int copy_shelf(Database *database, Measurement *measurement, Shelf from, Shelf to)
{
    if (!extents_within(&measurement->extents, from, ALL_TIME).count)
        return 0;
    Walk walk = {0};
    Editor editor;
    Arena arena = {0};
    int result = editor_open(&editor, database);
    if (result == 0)
        result = walk_open(&walk, database->table, measurement, from, NULL, ALL_TIME);
    for (Chunk chunk; result == 0 && (result = walk_next(&walk, &chunk)) > 0;)
        result = copy_chunk(&editor, (Place){measurement, walk.reader.series, to}, &chunk, &arena);
    walk_close(&walk);
    arena_free(&arena);
    return editor_finish(&editor, result);
}

/* Of the tiers whose buckets fit in `width`, the coarsest of those that reach furthest back. */
static const Tier *best_source(const Settings *settings, const Measurement *measurement,
                               int64_t width)
{
    const Tier *best = &settings->tiers[0];
    for (size_t i = 1; i < settings->tier_count; i++) {
        const Tier *tier = &settings->tiers[i];
        if (width % tier->width == 0 &&
            measurement->complete_from[tier->slot] <= measurement->complete_from[best->slot])
            best = tier;
    }
    return best;
}

static int fill_tier(Database *database, Measurement *measurement, const Tier *tier)
{
    const Tier *source = best_source(&database->settings, measurement, tier->width);
    Shelf from[] = {shelf_of_points(source->slot), shelf_of_spans(source->slot)};
    Shelf to[] = {shelf_of_points(tier->slot), shelf_of_spans(tier->slot)};
    int result = 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(to); i++) {
        /* A crash can leave some of a dropped or half-made tier in the slot. */
        result = storage_trim(database, &(Trim){measurement, to[i], NULL, NULL, ALL_TIME});
        if (result == 0)
            result = copy_shelf(database, measurement, from[i], to[i]);
    }
    pthread_mutex_lock(&database->lock);
    measurement->complete_from[tier->slot] = measurement->complete_from[source->slot];
    if (result == 0)
        result = storage_save_measurement(database, measurement);
    pthread_mutex_unlock(&database->lock);
    return result;
}

/* Completes `tier` with a slot. */
static int insert_tier(Settings *settings, Tier *tier)
{
    unsigned slots = 0;
    for (size_t i = 0; i < settings->tier_count; i++) {
        if (settings->tiers[i].width == tier->width)
            return error_set(EEXIST, "the tier %s has those buckets", settings->tiers[i].name);
        slots |= 1U << settings->tiers[i].slot;
    }
    if (settings->tier_count == TIER_MAX)
        return error_set(EMLINK, "a database has at most %d tiers; drop one first", TIER_MAX);
    tier->slot = (unsigned)__builtin_ctz(~slots);
    size_t position = settings->tier_count++;
    for (; settings->tiers[position - 1].width > tier->width; position--)
        settings->tiers[position] = settings->tiers[position - 1];
    settings->tiers[position] = *tier;
    return 0;
}

int database_add_tier(Database *database, Slice name, int64_t width)
{
    if (name.len > TIER_NAME_MAX || width < NANOS_PER_SECOND || width > 366 * NANOS_PER_DAY)
        return error_set(EINVAL, "a tier is named for its buckets, from 1s to 1y, such as 5m");
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    Tier tier = {.width = width, .retention = KEEP_FOREVER, .shortened_at = NO_START};
    bytes_copy(tier.name, name);
    Settings settings = database->settings;
    result = insert_tier(&settings, &tier);
    MeasurementList measurements = {0};
    storage_list_measurements(database, &measurements);
    for (size_t i = 0; result == 0 && i < measurements.count; i++)
        result = fill_tier(database, measurements.items[i], &tier);
    if (result == 0)
        result = save_settings(database, &settings);
    vector_free(&measurements);
    database_end_maintenance(database);
    return result;
}

int database_drop_tier(Database *database, Slice name)
{
    if (slice_is(name, RAW_TIER))
        return error_set(EINVAL, "raw cannot be dropped; give it a short retention instead");
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    Settings settings = database->settings;
    const Tier *tier;
    result = settings_select_tier(&settings, name, &tier);
    if (result == 0) {
        settings.tier_count--;
        for (size_t i = (size_t)(tier - settings.tiers); i < settings.tier_count; i++)
            settings.tiers[i] = settings.tiers[i + 1];
        result = save_settings(database, &settings);
    }
    if (result == 0)
        result = storage_expire(database, EFFORT_DUE);
    database_end_maintenance(database);
    return result;
}
