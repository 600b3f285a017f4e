/* Cells, families and their limits: the words that the table interface is written in. */
#pragma once

#include "engine/base/memory.h"
#include "engine/base/slice.h"

enum {
    KEY_MAX = 32767,         /* bytes in a row key (at least one) or a qualifier (maybe none) */
    VALUE_MAX = 64 << 20,    /* bytes in a cell */
    SCHEMA_NAME_MAX = 255,   /* bytes in the name of a table or a family */
    TABLE_FAMILY_MAX = 100,  /* families in a table */
    TABLE_REGION_MAX = 4096, /* regions in a table */
};

/* A version's time is in microseconds since the epoch, from 0 to TIME_MAX (the year 9999). */
#define TIME_MAX INT64_C(253402300799999999)

/* In place of a time: the store picks one that makes the write the cell's newest version. */
#define TIME_AUTO INT64_C(-1)

#define TTL_FOREVER INT64_C(0)
#define VERSIONS_ALL UINT32_MAX

typedef struct Cell {
    Slice row;
    Slice family;
    Slice qualifier;
    Slice value;
    int64_t time;
    bool verbatim;   /* stored with the value: as a file it reads with no newline added */
    bool starts_row; /* set by scanners on the first cell of each row */
} Cell;

enum { COMPRESSION_NONE = 0, COMPRESSION_DEFAULT = -1, COMPRESSION_LEVEL_MAX = 19 };

typedef struct FamilyOptions {
    uint32_t versions;     /* how many are kept; at least 1 */
    uint32_t min_versions; /* how many outlive the TTL; at most `versions` */
    int64_t ttl;           /* microseconds */
    int compression;       /* one of the above, or a zstd level */
    /*
     * Rows that differ in this many leading bytes go to different files (unless those would be
     * tiny), so that erasing such a partition removes whole files and compaction leaves finished
     * partitions alone. 0 for none.
     */
    uint8_t partition_bytes;
} FamilyOptions;

#define FAMILY_DEFAULTS ((FamilyOptions){.versions = 3, .compression = COMPRESSION_DEFAULT})

typedef struct Family {
    char name[SCHEMA_NAME_MAX + 1]; /* printable UTF-8 without ':', '/' or ',' */
    FamilyOptions options;
} Family;

/* The rows from `start` up to but not including `stop`. An empty bound is no bound. */
typedef struct KeyRange {
    Slice start;
    Slice stop;
} KeyRange;

HOT_INLINE bool key_before_stop(Slice row, Slice stop)
{
    return !stop.len || slice_compare(row, stop) < 0;
}

static inline bool key_range_contains(KeyRange range, Slice row)
{
    return slice_compare(row, range.start) >= 0 && key_before_stop(row, range.stop);
}

static inline bool key_range_is_empty(KeyRange range)
{
    return !key_before_stop(range.start, range.stop);
}

static inline KeyRange key_range_intersect(KeyRange a, KeyRange b)
{
    return (KeyRange){slice_compare(a.start, b.start) > 0 ? a.start : b.start,
                      a.stop.len && key_before_stop(a.stop, b.stop) ? a.stop : b.stop};
}
