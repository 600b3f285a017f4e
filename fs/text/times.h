/* Times, zones and durations, as people write them. */
#pragma once

#include "engine/base/buffer.h"

#include <glib.h>

typedef struct Instant {
    int64_t seconds; /* since the epoch */
    int32_t nanos;   /* 0 to 999,999,999 */
} Instant;

/* Each is its length in nanoseconds. */
typedef enum TimeUnit {
    UNIT_UNKNOWN = 0,
    UNIT_NANOSECOND = 1,
    UNIT_MICROSECOND = 1000,
    UNIT_MILLISECOND = 1000000,
    UNIT_SECOND = 1000000000,
} TimeUnit;

typedef struct TimeContext {
    int64_t now;       /* microseconds */
    GTimeZone *zone;   /* for times that name none; NULL is UTC */
    TimeUnit unit;     /* of epoch numbers; if unknown, time_unit_guess() decides */
    TimeUnit fallback; /* where that cannot; if unknown too, nanoseconds */
} TimeContext;

/* RFC 3339, also with a space, no seconds or no zone; a date; "now"; "-90m"; an epoch number. */
int time_parse(Slice text, const TimeContext *context, Instant *instant);

/* "s", "ms", "us" or "ns". */
int time_unit_parse(Slice text, TimeUnit *unit);

/* The unit that puts an epoch number in 1980-2100, if there is one. */
TimeUnit time_unit_guess(int64_t number);

Instant instant_of(int64_t count, TimeUnit unit);

/* Rounds down. False, with the nearest number that fits, if it overflows. */
bool instant_count(Instant instant, TimeUnit unit, int64_t *count);

enum { TIME_TEXT_MAX = 32 };

/* RFC 3339 in UTC, with as many decimals as it needs, for the years 0 to 9999. Returns the end. */
char *time_format(char *to, Instant instant);

/* "Europe/Paris", "UTC" or "+05:30". Release it with g_time_zone_unref(). */
int zone_parse(Slice text, GTimeZone **zone);

#define DURATION_FOREVER INT64_MAX

/* "500ms 30s 5m 12h 7d 2w 1y" (365 days), a run of those such as "1h30m", or "forever", in
 * microseconds. Zero is refused. */
int duration_parse(Slice text, int64_t *duration);

/* In the largest unit that is exact, weeks aside: "7d", "90m", "1y". */
void duration_format(Buffer *out, int64_t duration);
