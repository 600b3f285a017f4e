#include "engine/base/error.h"
#include "engine/io/clock.h"
#include "fs/text/number.h"
#include "fs/text/times.h"
#include "fs/text/words.h"

#include <inttypes.h>

#define WEEK (7 * DAY)
#define YEAR (365 * DAY)
#define DURATION_MAX (10000 * YEAR)

typedef struct DurationUnit {
    const char *name;
    int64_t length;
} DurationUnit;

static const DurationUnit units[] = {
    {"y", YEAR},   {"w", WEEK},   {"d", DAY},          {"h", HOUR},
    {"m", MINUTE}, {"s", SECOND}, {"ms", MILLISECOND}, {"us", 1},
};

/* Takes a number and its unit. */
static bool take_term(Slice *rest, int64_t *duration)
{
    uint64_t count;
    if (!unsigned_parse(text_take_digits(rest), &count))
        return false;
    Slice name = slice_head(*rest, 0);
    while (name.len < rest->len && g_ascii_isalpha(rest->data[name.len]))
        name.len++;
    *rest = slice_skip(*rest, name.len);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (slice_is(name, units[i].name) && count <= (uint64_t)(DURATION_MAX / units[i].length)) {
            *duration += (int64_t)count * units[i].length;
            return *duration <= DURATION_MAX;
        }
    }
    return false;
}

int duration_parse(Slice text, int64_t *duration)
{
    if (slice_is(text, "forever")) {
        *duration = DURATION_FOREVER;
        return 0;
    }
    *duration = 0;
    bool valid = true;
    for (Slice rest = text; valid && rest.len;)
        valid = take_term(&rest, duration);
    if (!valid || !*duration)
        return error_set(EINVAL,
                         "%s is not a duration; write one like 30s, 5m, 12h, 7d, 2w, 1y or forever",
                         QUOTE(text));
    return 0;
}

void duration_format(Buffer *out, int64_t duration)
{
    if (duration == DURATION_FOREVER) {
        buffer_append(out, SLICE("forever"));
        return;
    }
    const DurationUnit *unit = units;
    while (duration % unit->length || unit->length == WEEK)
        unit++;
    buffer_printf(out, "%" PRId64 "%s", duration / unit->length, unit->name);
}
