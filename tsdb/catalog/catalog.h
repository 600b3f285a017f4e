/*
 * What a database knows in memory: its measurements with their fields and tags, its series, and the
 * inverted index from each tag value to the series that have it. It does no I/O.
 *
 * The database's lock guards it. But names, and the labels of a series, never change or move while
 * the catalog lasts, even after their owner is removed, so whoever holds a reference may go on
 * reading those without the lock.
 */
#pragma once

#include "tsdb/catalog/extents.h"
#include "tsdb/catalog/seals.h"
#include "tsdb/catalog/spellings.h"
#include "tsdb/database.h"
#include "tsdb/util/id_set.h"

#include <stdatomic.h>

typedef struct Field {
    Slice name;
    uint32_t id; /* its index in the measurement */
    ValueType type;
    uint32_t longest; /* no string of it has more bytes */
} Field;

typedef struct TagKey {
    Slice name;
    IdList labels;
    size_t values;  /* labels that some series has */
    size_t longest; /* bytes in a value */
} TagKey;

/* One value of one tag, and its series. */
typedef struct Label {
    TagKey *key;
    Value value;
    uint32_t count;
    uint32_t capacity; /* of `many`, or 0 while `few` has room */
    union {
        uint32_t few[2];
        uint32_t *many;
    };
} Label;

static inline const uint32_t *label_series(const Label *label)
{
    return label->capacity ? label->many : label->few;
}

/* A set of fields that may hold more than it was given. */
typedef uint64_t FieldMask;

static inline FieldMask field_mask(uint32_t field)
{
    return UINT64_C(1) << field % 64;
}

typedef struct Series {
    int64_t newest; /* the time of its newest point, or NO_START */
    /* These two only ever widen past what is stored, so a query may read them with no lock. */
    _Atomic int64_t oldest;   /* no point is older */
    _Atomic FieldMask fields; /* that it has had */
    uint32_t id;
    uint32_t measurement;
    uint32_t head_entries[2]; /* see head.h */
    uint32_t spelling_hash;   /* of its latest spelling */
    uint32_t label_count;
    uint32_t labels[]; /* by the name of their key */
} Series;

typedef VECTOR(Series *) SeriesList;

/* It has no point outside this. */
static inline TimeRange series_range(const Series *series)
{
    return (TimeRange){series->oldest, series->newest + 1};
}

/* A measurement's part of a head. */
typedef struct Unflushed {
    uint64_t rows;
    TimeRange range;
} Unflushed;

typedef struct Measurement {
    Slice name;
    uint32_t id;
    uint32_t position; /* in the catalog's `present` */
    VECTOR(Field *) fields;
    IdSet fields_by_name;
    VECTOR(TagKey *) keys;
    IdSet keys_by_name;
    IdList series;

    ExtentList extents;
    Unflushed unflushed[2];
    Seals seals;
    int64_t complete_from[TIER_MAX]; /* by slot: the tier has lost nothing from this time on */

    VECTOR(Field *) field_order; /* as in the latest point, which the next will likely repeat */
    size_t string_bytes;         /* the sum of the fields' `longest` */
    size_t name_bytes;           /* of the fields */
    bool unsaved;                /* an import is changing it */
    bool has_stale_lengths;      /* a `longest` may be above the one that is stored */
} Measurement;

typedef VECTOR(Measurement *) MeasurementList;

enum { LABEL_PAGES = 28, FIRST_LABEL_PAGE_BITS = 5 };

typedef struct Catalog {
    atomic_size_t references;
    Arena arena;
    uint64_t seed;

    MeasurementList measurements; /* by id; NULL where there is none */
    IdList free_measurement_ids;
    MeasurementList present; /* in no order */
    MeasurementList removed;
    IdSet measurements_by_name;

    SeriesList series; /* by id; NULL where there is none */
    IdList free_series_ids;
    size_t series_count;
    size_t series_removed; /* whose memory is still held */
    IdSet series_by_labels;
    Spellings spellings;

    Label *label_pages[LABEL_PAGES]; /* each twice the size of the one before */
    uint32_t label_count;
    IdSet labels_by_value;
    size_t index_bytes;
} Catalog;

Catalog *catalog_new(void);
Catalog *catalog_retain(Catalog *catalog);
void catalog_release(Catalog *catalog); /* accepts NULL */

size_t catalog_bytes(const Catalog *catalog);

/* For the functions that add: any id that is free. */
#define ANY_ID UINT32_MAX

/* ---- Measurements. What finds returns NULL if there is none. ---- */

Measurement *catalog_find_measurement(const Catalog *catalog, Slice name);
Measurement *catalog_add_measurement(Catalog *catalog, uint32_t id, Slice name);

/* It must have no series. */
void catalog_remove_measurement(Catalog *catalog, Measurement *measurement);

Field *measurement_find_field(const Measurement *measurement, Slice name);
Field *catalog_add_field(Catalog *catalog, Measurement *measurement, Slice name, ValueType type);

/* Takes back the fields that were added after the first `count`. */
void measurement_truncate_fields(Measurement *measurement, size_t count);

/* Only a key that some series has. */
TagKey *measurement_find_key(const Measurement *measurement, Slice name);

/* ---- Series. Tags are sorted by key. ---- */

static inline Label *catalog_label(const Catalog *catalog, uint32_t id)
{
    uint64_t position = (uint64_t)id + (1 << FIRST_LABEL_PAGE_BITS);
    unsigned bits = 63 - (unsigned)__builtin_clzll(position);
    return &catalog->label_pages[bits - FIRST_LABEL_PAGE_BITS][position - (UINT64_C(1) << bits)];
}

const Label *catalog_find_label(const Catalog *catalog, const TagKey *key, Slice value);

/* Empty if the series has no such tag. It is found soonest if it is the one at `guess`. */
Slice series_tag(const Catalog *catalog, const Series *series, const TagKey *key, size_t guess);

Series *catalog_find_series(const Catalog *catalog, const Measurement *measurement, const Tag *tags,
                            size_t count);
Series *catalog_add_series(Catalog *catalog, uint32_t id, Measurement *measurement, const Tag *tags,
                           size_t count);

/* It costs a pass over the measurement's index. */
void catalog_remove_series(Catalog *catalog, Measurement *measurement, const IdList *ids);
