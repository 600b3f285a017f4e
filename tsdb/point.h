/* Values, times and points: the words that the time-series interface is written in. */
#pragma once

#include "engine/base/coding.h"

/* Times here are nanoseconds since the epoch. No point has either of these two. */
#define NO_START INT64_MIN
#define NO_END INT64_MAX

#define NANOS_PER_MICRO INT64_C(1000)
#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_PER_HOUR (3600 * NANOS_PER_SECOND)
#define NANOS_PER_DAY (24 * NANOS_PER_HOUR)

/* From `from` up to but not including `to`. */
typedef struct TimeRange {
    int64_t from;
    int64_t to;
} TimeRange;

#define ALL_TIME ((TimeRange){NO_START, NO_END})
#define NO_TIME ((TimeRange){NO_END, NO_START})

static inline bool range_is_empty(TimeRange range)
{
    return range.from >= range.to;
}

static inline bool range_contains(TimeRange range, int64_t time)
{
    return time >= range.from && time < range.to;
}

static inline bool range_covers(TimeRange outer, TimeRange inner)
{
    return outer.from <= inner.from && inner.to <= outer.to;
}

static inline TimeRange range_intersect(TimeRange a, TimeRange b)
{
    return (TimeRange){MAX(a.from, b.from), MIN(a.to, b.to)};
}

static inline bool range_overlaps(TimeRange a, TimeRange b)
{
    return !range_is_empty(range_intersect(a, b));
}

/* The least range that covers both. NO_TIME adds nothing to it. */
static inline TimeRange range_hull(TimeRange a, TimeRange b)
{
    return (TimeRange){MIN(a.from, b.from), MAX(a.to, b.to)};
}

static inline uint64_t range_length(TimeRange range)
{
    return range_is_empty(range) ? 0 : (uint64_t)range.to - (uint64_t)range.from;
}

static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* The arithmetic below stops at NO_START and NO_END instead of overflowing. */
static inline int64_t time_clamp(__int128 time)
{
    return time < NO_START ? NO_START : time > NO_END ? NO_END : (int64_t)time;
}

static inline int64_t time_add(int64_t time, int64_t duration)
{
    return time_clamp((__int128)time + duration);
}

static inline int64_t time_multiply(int64_t count, int64_t width)
{
    return time_clamp((__int128)count * width);
}

static inline int64_t time_floor(int64_t time, int64_t width)
{
    return time == NO_END ? time : time_multiply(floor_divide(time, width), width);
}

static inline int64_t time_ceil(int64_t time, int64_t width)
{
    return time == NO_START ? time : time_multiply(time / width + (time % width > 0), width);
}

/* The whole buckets of `width` that start in `range`. */
static inline TimeRange range_of_buckets(TimeRange range, int64_t width)
{
    return (TimeRange){time_ceil(range.from, width), time_ceil(range.to, width)};
}

/* These numbers are stored. */
typedef enum ValueType {
    TYPE_NONE, /* in a result: the value is missing */
    TYPE_FLOAT,
    TYPE_INTEGER,
    TYPE_UNSIGNED,
    TYPE_BOOLEAN,
    TYPE_STRING,
} ValueType;

static inline const char *value_type_name(ValueType type)
{
    static const char *const names[] = {"none",     "float",   "integer",
                                        "unsigned", "boolean", "string"};
    return names[type];
}

typedef union Value {
    double real;
    int64_t integer;
    uint64_t bits;    /* unsigned numbers and booleans; also how any value is copied */
    const char *text; /* a 4-byte length, then the bytes; borrowed */
} Value;

static inline Slice value_text(Value value)
{
    return (Slice){value.text + 4, load32(value.text)};
}

/* A string with its length: what to copy in order to keep it. */
static inline Slice value_text_stored(Value value)
{
    return (Slice){value.text, 4 + (size_t)load32(value.text)};
}

/* Any type but a string. */
static inline double value_as_double(ValueType type, Value value)
{
    if (type == TYPE_FLOAT)
        return value.real;
    return type == TYPE_INTEGER ? (double)value.integer : (double)value.bits;
}

typedef struct Tag {
    Slice key;
    Slice value;
} Tag;

enum {
    SERIES_NAME_MAX = 32767,  /* bytes in the name of a measurement, tag or field, or a tag value */
    SERIES_TAG_MAX = 1024,    /* tags on one series */
    SERIES_FIELD_MAX = 65536, /* fields in one measurement */
    SERIES_STRING_MAX = 4 << 20,
};
