/* The catalog itself, and its measurements. series.c has the series and their index. */
#include "tsdb/catalog/catalog.h"

#include "engine/base/references.h"

#include <glib.h>

Catalog *catalog_new(void)
{
    Catalog *catalog = NEW(Catalog);
    catalog->references = 1;
    catalog->seed = (uint64_t)g_random_int() << 32 | g_random_int();
    return catalog;
}

Catalog *catalog_retain(Catalog *catalog)
{
    reference_take(&catalog->references);
    return catalog;
}

static void measurement_free(Measurement *measurement)
{
    for (size_t i = 0; i < measurement->keys.count; i++)
        vector_free(&measurement->keys.items[i]->labels);
    vector_free(&measurement->keys);
    id_set_free(&measurement->keys_by_name);
    vector_free(&measurement->fields);
    id_set_free(&measurement->fields_by_name);
    vector_free(&measurement->field_order);
    vector_free(&measurement->series);
    vector_free(&measurement->extents);
    seals_free(&measurement->seals);
}

void catalog_release(Catalog *catalog)
{
    if (!catalog || !reference_drop(&catalog->references))
        return;
    for (size_t i = 0; i < catalog->present.count; i++)
        measurement_free(catalog->present.items[i]);
    for (size_t i = 0; i < catalog->removed.count; i++)
        measurement_free(catalog->removed.items[i]);
    vector_free(&catalog->measurements);
    vector_free(&catalog->present);
    vector_free(&catalog->removed);
    vector_free(&catalog->free_measurement_ids);
    id_set_free(&catalog->measurements_by_name);

    vector_free(&catalog->series);
    vector_free(&catalog->free_series_ids);
    id_set_free(&catalog->series_by_labels);
    spellings_free(&catalog->spellings);

    for (uint32_t id = 0; id < catalog->label_count; id++)
        if (catalog_label(catalog, id)->capacity)
            free(catalog_label(catalog, id)->many);
    for (size_t i = 0; i < LABEL_PAGES; i++)
        free(catalog->label_pages[i]);
    id_set_free(&catalog->labels_by_value);
    arena_free(&catalog->arena);
    free(catalog);
}

size_t catalog_bytes(const Catalog *catalog)
{
    enum { MEASUREMENT_LISTS = 512 }; /* about what a small one allocates outside the arena */
    return catalog->arena.bytes + catalog->index_bytes +
           catalog->present.count * MEASUREMENT_LISTS +
           catalog->series.count * (sizeof(Series *) + sizeof(uint32_t)) +
           catalog->label_count * (sizeof(Label) + sizeof(uint32_t)) +
           catalog->spellings.capacity * sizeof(Spelling) +
           id_set_bytes(&catalog->series_by_labels) + id_set_bytes(&catalog->labels_by_value);
}

Measurement *catalog_find_measurement(const Catalog *catalog, Slice name)
{
    IdSearch search =
        id_set_search(&catalog->measurements_by_name, hash_seeded(name, catalog->seed));
    while (id_search_next(&search)) {
        Measurement *measurement = catalog->measurements.items[search.id];
        if (measurement && slice_equal(measurement->name, name))
            return measurement;
    }
    return NULL;
}

/* An id that is given must be above all others. */
static uint32_t claim_measurement_id(Catalog *catalog, uint32_t id)
{
    IdList *free_ids = &catalog->free_measurement_ids;
    if (id == ANY_ID && free_ids->count)
        return free_ids->items[--free_ids->count];
    while (id != ANY_ID && catalog->measurements.count < id) {
        vector_push(free_ids, (uint32_t)catalog->measurements.count);
        vector_push(&catalog->measurements, NULL);
    }
    vector_push(&catalog->measurements, NULL);
    return (uint32_t)catalog->measurements.count - 1;
}

Measurement *catalog_add_measurement(Catalog *catalog, uint32_t id, Slice name)
{
    Measurement *measurement = ARENA_ARRAY(&catalog->arena, Measurement, 1);
    *measurement = (Measurement){
        .name = arena_copy(&catalog->arena, name),
        .id = claim_measurement_id(catalog, id),
        .position = (uint32_t)catalog->present.count,
        .unflushed = {{0, NO_TIME}, {0, NO_TIME}},
    };
    for (size_t slot = 0; slot < TIER_MAX; slot++)
        measurement->complete_from[slot] = NO_START;

    catalog->measurements.items[measurement->id] = measurement;
    vector_push(&catalog->present, measurement);
    id_set_add(&catalog->measurements_by_name, hash_seeded(name, catalog->seed), measurement->id);
    return measurement;
}

void catalog_remove_measurement(Catalog *catalog, Measurement *measurement)
{
    Measurement *last = catalog->present.items[--catalog->present.count];
    last->position = measurement->position;
    catalog->present.items[last->position] = last;
    catalog->measurements.items[measurement->id] = NULL;
    vector_push(&catalog->free_measurement_ids, measurement->id);
    vector_push(&catalog->removed, measurement);
}

Field *measurement_find_field(const Measurement *measurement, Slice name)
{
    IdSearch search = id_set_search(&measurement->fields_by_name, hash_bytes(name));
    while (id_search_next(&search))
        if (search.id < measurement->fields.count &&
            slice_equal(measurement->fields.items[search.id]->name, name))
            return measurement->fields.items[search.id];
    return NULL;
}

Field *catalog_add_field(Catalog *catalog, Measurement *measurement, Slice name, ValueType type)
{
    Field *field = ARENA_ARRAY(&catalog->arena, Field, 1);
    *field = (Field){arena_copy(&catalog->arena, name), measurement->fields.count, type, 0};
    vector_push(&measurement->fields, field);
    measurement->name_bytes += name.len;
    id_set_add(&measurement->fields_by_name, hash_bytes(name), field->id);
    return field;
}

void measurement_truncate_fields(Measurement *measurement, size_t count)
{
    while (measurement->fields.count > count) {
        const Field *field = measurement->fields.items[--measurement->fields.count];
        measurement->string_bytes -= field->longest;
        measurement->name_bytes -= field->name.len;
    }
    measurement->field_order.count = 0;
}
