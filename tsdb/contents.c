/* What a database holds: its measurements, and their tags, fields and times. */
#include "tsdb/catalog/select.h"
#include "tsdb/sharing.h"

TimeRange measurement_range(const Measurement *measurement, const Tier *tier, TimeRange within)
{
    Shelf shelves[] = {SHELF_LIVE, shelf_of_points(tier->slot), shelf_of_spans(tier->slot)};
    TimeRange range = NO_TIME;
    for (size_t i = 0; i < COUNT_OF(shelves); i++)
        range = range_hull(
            range, extents_range(extents_within(&measurement->extents, shelves[i], within)));
    for (size_t side = 0; side < COUNT_OF(measurement->unflushed); side++)
        if (range_overlaps(measurement->unflushed[side].range, within))
            range = range_hull(range, measurement->unflushed[side].range);
    return range_overlaps(range, within) ? range_intersect(range, within) : NO_TIME;
}

static bool is_shown(const Settings *settings, const Measurement *measurement, Slice tier_name,
                     int64_t now)
{
    for (size_t i = 0; i < settings->tier_count; i++) {
        const Tier *tier = &settings->tiers[i];
        TimeRange retained = {tier_horizon(tier, now), NO_END};
        if ((!tier_name.len || slice_is(tier_name, tier->name)) &&
            !range_is_empty(measurement_range(measurement, tier, retained)))
            return true;
    }
    return false;
}

/* 1 or 0. */
static int is_selected(const Catalog *catalog, const Measurement *measurement,
                       const Selector *selector)
{
    for (size_t i = 0; i < selector->field_count; i++)
        if (!measurement_find_field(measurement, selector->fields[i]))
            return 0;
    for (size_t i = 0; i < selector->filter_count; i++)
        if (!measurement_find_key(measurement, selector->filters[i].key))
            return 0;
    SeriesList series = {0};
    int result =
        selector->filter_count ? select_series(catalog, measurement, selector, &series) : 1;
    result = result == 0 ? series.count > 0 : result;
    vector_free(&series);
    return result;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int database_list(Database *database, Slice tier, const Selector *selector, NameList *names)
{
    int64_t now = database_now(database);
    int result = sharing_refresh(database);
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; result >= 0 && i < database->catalog->present.count; i++) {
        const Measurement *measurement = database->catalog->present.items[i];
        result = is_shown(&database->settings, measurement, tier, now);
        if (result && selector)
            result = is_selected(database->catalog, measurement, selector);
        if (result > 0)
            vector_push(names, memory_copy(measurement->name.data, measurement->name.len));
    }
    pthread_mutex_unlock(&database->lock);
    vector_sort(names, compare_texts);
    return MIN(result, 0);
}

bool database_has_tag(Database *database, Slice key)
{
    sharing_refresh(database);
    bool found = false;
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; !found && i < database->catalog->present.count; i++)
        found = measurement_find_key(database->catalog->present.items[i], key) != NULL;
    pthread_mutex_unlock(&database->lock);
    return found;
}

void database_sample_tags(Database *database, NameList *names)
{
    enum { NAMES_MAX = 500 };
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; i < database->catalog->present.count; i++) {
        const Measurement *measurement = database->catalog->present.items[i];
        for (size_t j = 0; j < measurement->keys.count && names->count < NAMES_MAX; j++) {
            const TagKey *key = measurement->keys.items[j];
            if (key->values)
                vector_push(names, memory_copy(key->name.data, key->name.len));
        }
    }
    pthread_mutex_unlock(&database->lock);
}

bool database_shows(Database *database, Slice tier, Slice measurement)
{
    sharing_refresh(database);
    int64_t now = database_now(database);
    pthread_mutex_lock(&database->lock);
    const Measurement *found = catalog_find_measurement(database->catalog, measurement);
    bool shown = found && is_shown(&database->settings, found, tier, now);
    pthread_mutex_unlock(&database->lock);
    return shown;
}

static void measurement_describe(const Measurement *measurement, Description *description)
{
    *description = (Description){.series = measurement->series.count};
    vector_reserve(&description->tags, measurement->keys.count);
    vector_reserve(&description->fields, measurement->fields.count);
    for (size_t i = 0; i < measurement->keys.count; i++) {
        const TagKey *key = measurement->keys.items[i];
        if (key->values)
            vector_push(&description->tags,
                        (TagDescription){arena_copy(&description->names, key->name), key->values});
    }
    for (size_t i = 0; i < measurement->fields.count; i++) {
        const Field *field = measurement->fields.items[i];
        vector_push(&description->fields,
                    (FieldDescription){arena_copy(&description->names, field->name), field->type});
    }
    vector_sort(&description->tags, slice_order); /* each starts with its name */
    vector_sort(&description->fields, slice_order);
}

bool database_describe(Database *database, Slice measurement, Description *description)
{
    sharing_refresh(database);
    *description = (Description){0};
    pthread_mutex_lock(&database->lock);
    const Measurement *found = catalog_find_measurement(database->catalog, measurement);
    if (found)
        measurement_describe(found, description);
    pthread_mutex_unlock(&database->lock);
    return found != NULL;
}

void description_free(Description *description)
{
    vector_free(&description->tags);
    vector_free(&description->fields);
    arena_free(&description->names);
}
