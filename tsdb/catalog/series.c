/* The catalog's series, and the index from tag values to them. */
#include "tsdb/catalog/catalog.h"

/* ---- Keys and labels ---- */

static TagKey *find_any_key(const Measurement *measurement, Slice name)
{
    IdSearch search = id_set_search(&measurement->keys_by_name, hash_bytes(name));
    while (id_search_next(&search))
        if (slice_equal(measurement->keys.items[search.id]->name, name))
            return measurement->keys.items[search.id];
    return NULL;
}

TagKey *measurement_find_key(const Measurement *measurement, Slice name)
{
    TagKey *key = find_any_key(measurement, name);
    return key && key->values ? key : NULL;
}

/* `position` is where the key probably is: most series of a measurement have the same ones. */
static TagKey *intern_key(Catalog *catalog, Measurement *measurement, Slice name, size_t position)
{
    if (position < measurement->keys.count &&
        slice_equal(measurement->keys.items[position]->name, name))
        return measurement->keys.items[position];
    TagKey *key = find_any_key(measurement, name);
    if (key)
        return key;
    key = ARENA_ARRAY(&catalog->arena, TagKey, 1);
    *key = (TagKey){.name = arena_copy(&catalog->arena, name)};
    id_set_add(&measurement->keys_by_name, hash_bytes(name), measurement->keys.count);
    vector_push(&measurement->keys, key);
    return key;
}

static uint64_t label_hash(const TagKey *key, Slice value)
{
    return hash_seeded(value, (uintptr_t)key);
}

static bool find_label(const Catalog *catalog, const TagKey *key, Slice value, uint32_t *id)
{
    IdSearch search = id_set_search(&catalog->labels_by_value, label_hash(key, value));
    while (id_search_next(&search)) {
        const Label *label = catalog_label(catalog, search.id);
        if (label->key == key && slice_equal(value_text(label->value), value)) {
            *id = search.id;
            return true;
        }
    }
    return false;
}

const Label *catalog_find_label(const Catalog *catalog, const TagKey *key, Slice value)
{
    uint32_t id;
    return find_label(catalog, key, value, &id) ? catalog_label(catalog, id) : NULL;
}

static uint32_t intern_label(Catalog *catalog, TagKey *key, Slice value)
{
    uint32_t id;
    if (find_label(catalog, key, value, &id))
        return id;
    id = catalog->label_count++;
    size_t position = (size_t)id + (1 << FIRST_LABEL_PAGE_BITS);
    if (!(position & (position - 1)))
        catalog->label_pages[__builtin_ctzll(position) - FIRST_LABEL_PAGE_BITS] =
            memory_resize(NULL, position, sizeof(Label));

    char *text = arena_alloc(&catalog->arena, 4 + value.len);
    bytes_copy(store32(text, (uint32_t)value.len), value);
    *catalog_label(catalog, id) = (Label){.key = key, .value.text = text};
    id_set_add(&catalog->labels_by_value, label_hash(key, value), id);
    vector_push(&key->labels, id);
    key->longest = MAX(key->longest, value.len);
    return id;
}

static uint32_t *label_list(Label *label)
{
    return label->capacity ? label->many : label->few;
}

static void label_add_series(Catalog *catalog, Label *label, uint32_t series)
{
    if (label->count == MAX(label->capacity, COUNT_OF(label->few))) {
        uint32_t capacity = label->count + label->count / 4 + 4;
        uint32_t *many =
            memory_resize(label->capacity ? label->many : NULL, capacity, sizeof series);
        if (!label->capacity)
            memcpy(many, label->few, sizeof label->few);
        catalog->index_bytes += (capacity - label->capacity) * sizeof series;
        label->many = many;
        label->capacity = capacity;
    }
    label->key->values += !label->count;
    label_list(label)[label->count++] = series;
}

/* ---- Series ---- */

Slice series_tag(const Catalog *catalog, const Series *series, const TagKey *key, size_t guess)
{
    size_t count = series->label_count;
    for (size_t tried = 0, at = guess; tried < count; tried++, at++) {
        at = at < count ? at : 0;
        const Label *label = catalog_label(catalog, series->labels[at]);
        if (label->key == key)
            return value_text(label->value);
    }
    return SLICE_EMPTY;
}

static uint64_t series_hash(const Catalog *catalog, const Measurement *measurement, const Tag *tags,
                            size_t count)
{
    uint64_t hash = catalog->seed + measurement->id;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ hash_bytes(tags[i].key)) * 3 + hash_seeded(tags[i].value, catalog->seed + i);
    return hash ^ hash >> 32;
}

static bool series_has_tags(const Catalog *catalog, const Series *series, const Tag *tags,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Label *label = catalog_label(catalog, series->labels[i]);
        if (!slice_equal(value_text(label->value), tags[i].value) ||
            !slice_equal(label->key->name, tags[i].key))
            return false;
    }
    return true;
}

Series *catalog_find_series(const Catalog *catalog, const Measurement *measurement, const Tag *tags,
                            size_t count)
{
    uint64_t hash = series_hash(catalog, measurement, tags, count);
    IdSearch search = id_set_search(&catalog->series_by_labels, hash);
    while (id_search_next(&search)) {
        Series *series = catalog->series.items[search.id];
        if (series && series->measurement == measurement->id && series->label_count == count &&
            series_has_tags(catalog, series, tags, count))
            return series;
    }
    return NULL;
}

/* An id that is given must be above all others. */
static uint32_t claim_series_id(Catalog *catalog, uint32_t id)
{
    if (id == ANY_ID && catalog->free_series_ids.count)
        return catalog->free_series_ids.items[--catalog->free_series_ids.count];
    while (id != ANY_ID && catalog->series.count < id) {
        vector_push(&catalog->free_series_ids, (uint32_t)catalog->series.count);
        vector_push(&catalog->series, NULL);
    }
    vector_push(&catalog->series, NULL);
    return (uint32_t)catalog->series.count - 1;
}

Series *catalog_add_series(Catalog *catalog, uint32_t id, Measurement *measurement, const Tag *tags,
                           size_t count)
{
    Series *series = arena_alloc(&catalog->arena, sizeof *series + count * sizeof(uint32_t));
    *series = (Series){.newest = NO_START,
                       .oldest = NO_END,
                       .id = claim_series_id(catalog, id),
                       .measurement = measurement->id,
                       .label_count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        TagKey *key = intern_key(catalog, measurement, tags[i].key, i);
        series->labels[i] = intern_label(catalog, key, tags[i].value);
        label_add_series(catalog, catalog_label(catalog, series->labels[i]), series->id);
    }
    catalog->series.items[series->id] = series;
    catalog->series_count++;
    vector_push(&measurement->series, series->id);
    id_set_add(&catalog->series_by_labels, series_hash(catalog, measurement, tags, count),
               series->id);
    return series;
}

/* Returns how many are left. */
static size_t drop_removed(const Catalog *catalog, uint32_t *ids, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (catalog->series.items[ids[i]])
            ids[kept++] = ids[i];
    return kept;
}

void catalog_remove_series(Catalog *catalog, Measurement *measurement, const IdList *ids)
{
    if (!ids->count)
        return;
    for (size_t i = ids->count; i--;) {
        catalog->series.items[ids->items[i]] = NULL;
        vector_push(&catalog->free_series_ids, ids->items[i]);
    }
    catalog->series_count -= ids->count;
    catalog->series_removed += ids->count;
    spellings_free(&catalog->spellings);

    IdList *all = &measurement->series;
    all->count = drop_removed(catalog, all->items, all->count);
    for (size_t i = 0; i < measurement->keys.count; i++) {
        TagKey *key = measurement->keys.items[i];
        key->values = 0;
        for (size_t j = 0; j < key->labels.count; j++) {
            Label *label = catalog_label(catalog, key->labels.items[j]);
            label->count = (uint32_t)drop_removed(catalog, label_list(label), label->count);
            key->values += label->count > 0;
        }
    }
}
