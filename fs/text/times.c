#include "fs/text/times.h"

#include "engine/base/error.h"
#include "fs/text/number.h"
#include "fs/text/words.h"

enum {
    DAY_SECONDS = 86400,
    ERA_DAYS = 146097,     /* in the 400 years after which the calendar repeats */
    EPOCH_DAYS = 719468,   /* from 0000-03-01 to 1970-01-01 */
    YEAR_1980 = 315532800, /* in epoch seconds */
};
#define YEAR_2100 INT64_C(4102444800)

/* ---- Instants ---- */

static int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

Instant instant_of(int64_t count, TimeUnit unit)
{
    int64_t per_second = UNIT_SECOND / unit;
    int64_t rest = count % per_second;
    return (Instant){floor_divide(count, per_second),
                     (int32_t)((rest < 0 ? rest + per_second : rest) * unit)};
}

bool instant_count(Instant instant, TimeUnit unit, int64_t *count)
{
    __int128 exact = (__int128)instant.seconds * (UNIT_SECOND / unit) + instant.nanos / unit;
    *count = exact > INT64_MAX ? INT64_MAX : exact < INT64_MIN ? INT64_MIN : (int64_t)exact;
    return *count == exact;
}

static Instant instant_add_nanos(Instant instant, int64_t nanos)
{
    Instant sum = instant_of(instant.nanos + nanos, UNIT_NANOSECOND);
    sum.seconds += instant.seconds;
    return sum;
}

static const struct {
    const char *name;
    TimeUnit unit;
} units[] = {
    {"s", UNIT_SECOND},
    {"ms", UNIT_MILLISECOND},
    {"us", UNIT_MICROSECOND},
    {"ns", UNIT_NANOSECOND},
};

int time_unit_parse(Slice text, TimeUnit *unit)
{
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (slice_is(text, units[i].name)) {
            *unit = units[i].unit;
            return 0;
        }
    }
    return error_set(EINVAL, "%s is not a unit of time; use s, ms, us or ns", QUOTE(text));
}

TimeUnit time_unit_guess(int64_t number)
{
    for (size_t i = 0; i < COUNT_OF(units); i++, number /= 1000) {
        if (number >= YEAR_1980 && number < YEAR_2100)
            return units[i].unit;
    }
    return UNIT_UNKNOWN;
}

/* ---- The calendar, in years that start in March so that the leap day comes last ---- */

typedef struct Date {
    int year;
    int month;
    int day;
} Date;

static int64_t days_of_date(Date date)
{
    int64_t year = date.year - (date.month <= 2) + 400;
    int64_t day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - ERA_DAYS - EPOCH_DAYS;
}

static Date date_of_days(int64_t days)
{
    uint32_t quarters = (uint32_t)(days + EPOCH_DAYS + ERA_DAYS) * 4 + 3;
    uint32_t of_century = quarters % ERA_DAYS | 3;
    uint32_t fifths = of_century % 1461 / 4 * 5 + 2;
    int month = (int)(fifths / 153 + 2) % 12 + 1;
    int year = (int)(quarters / ERA_DAYS * 100 + of_century / 1461) - 400;
    return (Date){year + (month <= 2), month, (int)(fifths % 153 / 5) + 1};
}

static char *format_pair(char *to, unsigned value, char after)
{
    *to++ = (char)('0' + value / 10);
    *to++ = (char)('0' + value % 10);
    *to++ = after;
    return to;
}

char *time_format(char *to, Instant instant)
{
    int64_t days = floor_divide(instant.seconds, DAY_SECONDS);
    unsigned second = (unsigned)(instant.seconds - days * DAY_SECONDS);
    Date date = date_of_days(days);
    to = format_pair(to, (unsigned)date.year / 100, 0) - 1;
    to = format_pair(to, (unsigned)date.year % 100, '-');
    to = format_pair(to, (unsigned)date.month, '-');
    to = format_pair(to, (unsigned)date.day, 'T');
    to = format_pair(to, second / 3600, ':');
    to = format_pair(to, second / 60 % 60, ':');
    to = format_pair(to, second % 60, instant.nanos ? '.' : 'Z');
    if (!instant.nanos)
        return to;
    char digits[INTEGER_TEXT_MAX];
    char *end = unsigned_format(digits, (uint64_t)UNIT_SECOND + (uint64_t)instant.nanos);
    while (end[-1] == '0')
        end--;
    to = mempcpy(to, digits + 1, (size_t)(end - digits - 1));
    *to++ = 'Z';
    return to;
}

/* ---- Parsing ---- */

/* Takes a number of `least` to `most` digits that is at most `limit`. */
static bool take_number(Slice *rest, size_t least, size_t most, int limit, int *value)
{
    size_t len = 0;
    for (*value = 0; len < MIN(most, rest->len) && g_ascii_isdigit(rest->data[len]); len++)
        *value = *value * 10 + rest->data[len] - '0';
    *rest = slice_skip(*rest, len);
    return len >= least && *value <= limit;
}

/* Takes the digits after a decimal point, as billionths. */
static bool take_fraction(Slice *rest, int32_t *billionths)
{
    Slice digits = text_take_digits(rest);
    *billionths = 0;
    for (size_t i = 0; i < 9; i++)
        *billionths = *billionths * 10 + (i < digits.len ? digits.data[i] - '0' : 0);
    return digits.len > 0;
}

/* Only year first: 01/02/2024 means different days in different countries. */
static bool take_date(Slice *rest, int64_t *seconds)
{
    Date date;
    if (!take_number(rest, 4, 4, 9999, &date.year) || !rest->len)
        return false;
    char separator = *rest->data == '/' ? '/' : '-';
    if (!text_take(rest, separator) || !take_number(rest, 1, 2, 12, &date.month) ||
        !text_take(rest, separator) || !take_number(rest, 1, 2, 31, &date.day) || !date.month)
        return false;
    int64_t days = days_of_date(date);
    *seconds = days * DAY_SECONDS;
    return (date.day >= 1 && date.day <= 28) || date_of_days(days).day == date.day;
}

static bool take_time_of_day(Slice *rest, Instant *instant)
{
    int hour;
    int minute;
    int second = 0;
    if (!take_number(rest, 1, 2, 23, &hour) || !text_take(rest, ':') ||
        !take_number(rest, 2, 2, 59, &minute))
        return false;
    if (text_take(rest, ':')) {
        if (!take_number(rest, 2, 2, 60, &second))
            return false;
        if ((text_take(rest, '.') || text_take(rest, ',')) && !take_fraction(rest, &instant->nanos))
            return false;
    }
    instant->seconds += hour * 3600 + minute * 60 + second;
    return true;
}

/* All of "Z", "UTC", "+01", "+0100" or "+01:00", as seconds east. */
static bool parse_offset(Slice text, int *offset)
{
    *offset = 0;
    if (slice_is(text, "Z") || slice_is(text, "z") || slice_is(text, "UTC") ||
        slice_is(text, "GMT"))
        return true;
    bool west = text_take(&text, '-');
    int hours;
    int minutes = 0;
    if ((!west && !text_take(&text, '+')) || !take_number(&text, 2, 2, 23, &hours))
        return false;
    if ((text_take(&text, ':') || text.len) && !take_number(&text, 2, 2, 59, &minutes))
        return false;
    *offset = (hours * 3600 + minutes * 60) * (west ? -1 : 1);
    return !text.len;
}

/* A local time that a change of clocks repeats is its first occurrence; one that it skips is the
 * moment of the change. */
static int64_t zone_to_utc(GTimeZone *zone, int64_t local)
{
    gint64 adjusted = local;
    int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &adjusted);
    return adjusted - g_time_zone_get_offset(zone, interval);
}

static bool parse_calendar_time(Slice text, GTimeZone *zone, Instant *instant)
{
    *instant = (Instant){0};
    if (!take_date(&text, &instant->seconds))
        return false;
    if ((text_take(&text, 'T') || text_take(&text, 't') || text_take(&text, ' ')) &&
        !take_time_of_day(&text, instant))
        return false;
    int offset = 0;
    if (text.len && !parse_offset(text_trim(text), &offset))
        return false;
    instant->seconds -= offset;
    if (!text.len && zone)
        instant->seconds = zone_to_utc(zone, instant->seconds);
    return true;
}

static bool parse_epoch(Slice text, const TimeContext *context, Instant *instant)
{
    Slice whole;
    int32_t billionths = 0;
    int64_t count;
    if (slice_cut(&text, '.', &whole) && (!take_fraction(&text, &billionths) || text.len))
        return false;
    if (!integer_parse(whole, &count) || count == INT64_MIN)
        return false;
    TimeUnit unit = context->unit ? context->unit : time_unit_guess(count);
    if (!unit)
        unit = context->fallback ? context->fallback : UNIT_NANOSECOND;
    int64_t nanos = (int64_t)billionths * unit / UNIT_SECOND;
    *instant = instant_add_nanos(instant_of(count, unit), *whole.data == '-' ? -nanos : nanos);
    return true;
}

/* "now", "-90m", "+1h" or "now-90m". */
static bool parse_relative(Slice text, int64_t now, Instant *instant)
{
    bool named = slice_starts_with(text, SLICE("now"));
    text = slice_skip(text, named ? 3 : 0);
    int64_t distance = 0;
    bool past = text_take(&text, '-');
    bool moved = past || text_take(&text, '+');
    if (moved ? duration_parse(text, &distance) < 0 || distance == DURATION_FOREVER
              : !named || text.len)
        return false;
    *instant = instant_of(past ? now - distance : now + distance, UNIT_MICROSECOND);
    return true;
}

int time_parse(Slice text, const TimeContext *context, Instant *instant)
{
    text = text_trim(text);
    if (parse_calendar_time(text, context->zone, instant) || parse_epoch(text, context, instant) ||
        parse_relative(text, context->now, instant))
        return 0;
    return error_set(EINVAL,
                     "%s is not a time; write it like 2024-01-31, 2024-01-31T09:30:00Z, now, -90m "
                     "or as an epoch number",
                     QUOTE(text));
}

int zone_parse(Slice text, GTimeZone **zone)
{
    /* GLib would also take a path, and read whatever file it names. */
    char *name = memory_copy(text.data, text.len);
    bool is_name = text.len && strlen(name) == text.len && *name != '/' && !strchr(name, '.');
    *zone = is_name ? g_time_zone_new_identifier(name) : NULL;
    free(name);
    if (!*zone)
        return error_set(EINVAL,
                         "%s is not a time zone; write it like Europe%%2FParis, UTC or +05:30",
                         QUOTE(text));
    return 0;
}
