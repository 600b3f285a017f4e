#include "tsdb/query/grid.h"

#include <time.h>

enum { SECONDS_PER_DAY = 86400, DAYS_FROM_MONDAY_TO_EPOCH = 3, EPOCH_YEAR = 70 /* in struct tm */ };

/* In seconds, ahead of UTC. */
static int64_t zone_offset(GTimeZone *zone, int64_t seconds)
{
    if (!zone)
        return 0;
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds));
}

/* The first moment of a local day. Its midnight may be skipped, or come twice. */
static int64_t start_of_day(GTimeZone *zone, int64_t day)
{
    gint64 local = day * SECONDS_PER_DAY;
    if (zone) {
        int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &local);
        local -= g_time_zone_get_offset(zone, interval);
    }
    return time_multiply(local, NANOS_PER_SECOND);
}

int64_t grid_start(const Period *period, int64_t index)
{
    enum { UNITS_IN_RANGE = 1 << 20 }; /* more days than times can reach */
    if (period->unit == PERIOD_ALL)
        return index > 0 ? NO_END : NO_START;
    int64_t units = time_multiply(index, period->count);
    if (period->unit == PERIOD_NANOSECONDS)
        return units;
    units = MIN(MAX(units, -UNITS_IN_RANGE), UNITS_IN_RANGE);
    if (period->unit == PERIOD_DAYS)
        return start_of_day(period->zone, units);
    if (period->unit == PERIOD_WEEKS)
        return start_of_day(period->zone, 7 * units - DAYS_FROM_MONDAY_TO_EPOCH);
    struct tm first = {.tm_year = EPOCH_YEAR, .tm_mon = (int)units, .tm_mday = 1};
    return start_of_day(period->zone, timegm(&first) / SECONDS_PER_DAY);
}

void grid_starts(const Period *period, int64_t first, int64_t *starts, size_t count)
{
    int64_t width = period->unit == PERIOD_NANOSECONDS ? period->count : 0;
    for (size_t i = 0; i < count; i++) /* only the first and the last can be out of range */
        starts[i] = width && i > 1 && i + 1 < count ? starts[i - 1] + width
                                                    : grid_start(period, first + (int64_t)i);
}

/* Days, weeks or months since the epoch, by the local clock. */
static int64_t calendar_units(const Period *period, int64_t time)
{
    time_t local = floor_divide(time, NANOS_PER_SECOND);
    local += zone_offset(period->zone, local);
    int64_t day = floor_divide(local, SECONDS_PER_DAY);
    if (period->unit == PERIOD_DAYS)
        return day;
    if (period->unit == PERIOD_WEEKS)
        return floor_divide(day + DAYS_FROM_MONDAY_TO_EPOCH, 7);
    struct tm date;
    gmtime_r(&local, &date);
    return (int64_t)(date.tm_year - EPOCH_YEAR) * 12 + date.tm_mon;
}

int64_t grid_index(const Period *period, int64_t time)
{
    if (period->unit == PERIOD_ALL)
        return 0;
    if (period->unit == PERIOD_NANOSECONDS)
        return floor_divide(time, period->count);
    int64_t index = floor_divide(calendar_units(period, time), period->count);
    /* Clocks that go back across midnight return to a day that has ended. */
    if (grid_start(period, index) > time)
        return index - 1;
    return time != NO_END && grid_start(period, index + 1) <= time ? index + 1 : index;
}

bool grid_fits(const Period *period, int64_t width, TimeRange range)
{
    if (period->unit == PERIOD_ALL || period->unit == PERIOD_NONE || width == 1)
        return true;
    if (period->unit == PERIOD_NANOSECONDS)
        return period->count % width == 0;
    if (range_is_empty(range))
        return NANOS_PER_DAY % width == 0;
    /* Offsets from UTC last for months, so a long range needs only some of its edges tried. */
    int64_t first = grid_index(period, range.from);
    int64_t last = grid_index(period, range.to - 1) + 1;
    for (int64_t index = first; index <= last; index += 1 + (last - first) / 2048) {
        int64_t edge = grid_start(period, index);
        if (edge != NO_START && edge != NO_END && edge % width)
            return false;
    }
    return true;
}
