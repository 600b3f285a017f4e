/*
 * A time-series database: its tiers, settings and measurements, and the commands that change them.
 * ingest.h writes points and query.h reads them. Every call is safe from any thread. Once a
 * database is dropped its handles fail with -ENOENT, but its open queries run on.
 */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/pattern.h"
#include "engine/io/disk.h"
#include "tsdb/point.h"

typedef struct Database Database;

Database *database_retain(Database *database);
void database_release(Database *database); /* accepts NULL */

bool database_is_dropped(Database *database);

/* ---- Tiers and settings ---- */

enum {
    TIER_MAX = 16,
    TIER_NAME_MAX = 23,
    MAX_SERIES_DEFAULT = 1000000,
    MAX_SERIES_LIMIT = 1 << 26
};

#define RAW_TIER "raw"
#define KEEP_FOREVER NO_END

typedef struct Tier {
    char name[TIER_NAME_MAX + 1];
    int64_t width;        /* of a bucket; 1 for raw */
    int64_t retention;    /* a duration */
    int64_t shortened_at; /* when the retention last was */
    unsigned slot;        /* below TIER_MAX; raw's is 0 */
} Tier;

typedef struct Settings {
    Tier tiers[TIER_MAX]; /* from raw to the coarsest */
    size_t tier_count;
    uint64_t max_series;
} Settings;

void database_settings(Database *database, Settings *settings);

/* NULL if there is none. */
const Tier *settings_find_tier(const Settings *settings, Slice name);

/* The new tier covers what is stored, as far as finer tiers can tell it. */
int database_add_tier(Database *database, Slice name, int64_t width);
int database_drop_tier(Database *database, Slice name);
int database_set_retention(Database *database, Slice tier, int64_t retention);
int database_set_max_series(Database *database, uint64_t max_series);

/* ---- Measurements ---- */

typedef enum TagTest { TAG_IS, TAG_IS_NOT, TAG_MATCHES } TagTest;

/* A series without the tag has the empty value. */
typedef struct TagFilter {
    Slice key;
    TagTest test;
    const Slice *values; /* any of these */
    size_t value_count;
    const Pattern *pattern; /* for TAG_MATCHES */
} TagFilter;

/* A part of a measurement. An unknown measurement is -ENOENT; an unknown tag or field, -EINVAL. */
typedef struct Selector {
    Slice measurement;
    const TagFilter *filters; /* all must pass */
    size_t filter_count;
    const Slice *fields; /* none means all */
    size_t field_count;
    TimeRange range;
} Selector;

/* Lists, in order, the measurements of which `tier` shows something; or any tier, if it is
 * empty. Unless `selector` is NULL, only those with its fields and some series that it selects. No
 * name has a NUL in it. */
int database_list(Database *database, Slice tier, const Selector *selector, NameList *names);
bool database_shows(Database *database, Slice tier, Slice measurement);
bool database_has_tag(Database *database, Slice key);

/* For a message: the names of the first few hundred tags of its measurements, repeats and all. */
void database_sample_tags(Database *database, NameList *names);

typedef struct TagDescription {
    Slice name;
    size_t values;
} TagDescription;

typedef struct FieldDescription {
    Slice name;
    ValueType type;
} FieldDescription;

typedef struct Description {
    VECTOR(TagDescription) tags;     /* by name */
    VECTOR(FieldDescription) fields; /* by name */
    size_t series;
    Arena names;
} Description;

/* Fills in a copy, to be given to description_free(). False, leaving it empty, if there is none. */
bool database_describe(Database *database, Slice measurement, Description *description);
void description_free(Description *description);

/* ---- Commands. Each returns when it is done. ---- */

/* Removes points from every tier. */
int database_delete(Database *database, const Selector *selector);

/* Removes what one tier shows and seals that range; the other tiers keep theirs. */
int database_remove(Database *database, Slice tier, const Selector *selector);

/* Frees what has outlived its retention, without the usual hour's grace. */
int database_expire(Database *database);

/* These two change no answer. */
int database_flush(Database *database);
int database_compact(Database *database);

int database_drop(Database *database);
