/* Names, numbers, times, CSV, TSV and JSON: examples, and round trips of random text. */
#include "engine/io/clock.h"
#include "fs/text/csv.h"
#include "fs/text/json.h"
#include "fs/text/json_object.h"
#include "fs/text/name.h"
#include "fs/text/number.h"
#include "fs/text/times.h"
#include "fs/text/tsv.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 50000 };

/* Short runs of the pieces that formats treat specially. The first ones are fit for a name. */
static Slice random_text(Random *random, bool for_name, Buffer *text)
{
    static const char *const pieces[] = {
        "%",
        "%",
        "25",
        "2F",
        "2f",
        "2E",
        "%C3",
        "%A9",
        "%25",
        "%E5%BC",
        "00",
        "-",
        ".",
        "é",
        "a",
        " ",
        ",",
        "\"",
        "\\",
        "x41",
        "plain text",
        "~0123456789abcdef0123456789abcdef",
        "\xEF\xBB\xBF",
        "/",
        "\t",
        "\n",
        "\r",
        "\xC3",
        "\xA9",
        "\xED\xB2\x80",
        "\x7f",
    };
    enum { FIT_FOR_NAME = 23 };
    text->len = 0;
    for (uint64_t left = random_below(random, 7); left; left--)
        buffer_append(
            text,
            slice_of(pieces[random_below(random, for_name ? FIT_FOR_NAME : COUNT_OF(pieces))]));
    if (!for_name && random_one_in(random, 10))
        buffer_append_byte(text, '\0');
    return buffer_slice(text);
}

static void assert_same(Slice actual, Slice expected)
{
    if (!slice_equal(actual, expected))
        fail_test("%s != %s", QUOTE(actual), QUOTE(expected));
}

static void every_key_has_one_name_and_every_name_one_key(void **state)
{
    (void)state;
    Random random = {1};
    Buffer text = {0};
    Buffer name = {0};
    Buffer key = {0};
    for (uint64_t round = 0; round < ROUNDS * test_effort(); round++) {
        name.len = key.len = 0;
        if (name_encode(random_text(&random, false, &text), &name) == NAME_WHOLE) {
            assert_int_equal(name_decode(buffer_slice(&name), &key), NAME_WHOLE);
            assert_same(buffer_slice(&key), buffer_slice(&text));
        }
        assert_in_range(name.len, 1, NAME_BYTES_MAX);
        assert_null(memchr(name.data, '/', name.len));

        name.len = key.len = 0;
        Slice typed = random_text(&random, true, &text);
        if (!slice_starts_with(SLICE(".."), typed) && name_decode(typed, &key) == NAME_WHOLE) {
            name_encode(buffer_slice(&key), &name);
            assert_same(buffer_slice(&name), typed);
        }
    }
    buffer_free(&text);
    buffer_free(&name);
    buffer_free(&key);
}

static void a_shortened_name_spells_the_start_of_its_key(void **state)
{
    (void)state;
    Random random = {2};
    Buffer piece = {0};
    for (int round = 0; round < 3000; round++) {
        Buffer key = {0};
        Buffer name = {0};
        Buffer start = {0};
        while (key.len <= NAME_BYTES_MAX)
            buffer_append(&key, random_text(&random, false, &piece));
        assert_int_equal(name_encode(buffer_slice(&key), &name), NAME_SHORTENED);
        assert_in_range(name.len, 1, NAME_BYTES_MAX);
        assert_int_equal(name_decode(buffer_slice(&name), &start), NAME_SHORTENED);
        assert_same(buffer_slice(&start), slice_head(buffer_slice(&key), start.len));
        buffer_free(&key);
        buffer_free(&name);
        buffer_free(&start);
    }
    buffer_free(&piece);
}

static void fields_come_back_from_each_format(void **state)
{
    (void)state;
    Random random = {3};
    Buffer texts[2] = {0};
    Buffer line = {0};
    CsvReader csv = {.delimiter = ','};
    TsvReader tsv = {0};
    JsonReader json = {0};
    for (uint64_t round = 0; round < ROUNDS * test_effort(); round++) {
        Slice first = random_text(&random, false, &texts[0]);
        Slice second = random_text(&random, false, &texts[1]);
        size_t used = 0;

        line.len = 0;
        csv_append_field(&line, first);
        buffer_append_byte(&line, ',');
        csv_append_field(&line, second);
        buffer_append_byte(&line, '\n');
        assert_int_equal(csv_read(&csv, buffer_slice(&line), &used), 1);
        assert_true(used == line.len && csv.fields.count == 2);
        assert_same(csv.fields.items[0], first);
        assert_same(csv.fields.items[1], second);

        line.len = 0;
        tsv_append(&line, first);
        buffer_append_byte(&line, '\t');
        tsv_append(&line, second);
        buffer_append_byte(&line, '\n');
        assert_int_equal(utf8_valid_length(buffer_slice(&line)), line.len);
        tsv_read(&tsv, buffer_slice(&line), &used);
        assert_true(used == line.len && tsv.fields.count == 2);
        assert_same(tsv.fields.items[0], first);
        assert_same(tsv.fields.items[1], second);

        buffer_assign(&line, SLICE("{"));
        json_append_string(&line, first);
        buffer_append_byte(&line, ':');
        json_append_string(&line, second);
        buffer_append_byte(&line, '}');
        assert_ok(json_read_object(&json, buffer_slice(&line)));
        assert_same(json.members.items[0].name, first);
        assert_same(json.members.items[0].value, second);

        line.len = texts[1].len = 0;
        percent_encode(first, &line);
        percent_decode(buffer_slice(&line), &texts[1]);
        assert_same(buffer_slice(&texts[1]), first);
    }
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    buffer_free(&line);
    csv_reader_free(&csv);
    tsv_reader_free(&tsv);
    json_reader_free(&json);
}

static void integers_match_printf(void **state)
{
    (void)state;
    Random random = {4};
    for (uint64_t round = 0; round < ROUNDS * test_effort(); round++) {
        uint64_t bits =
            round < 2 ? (uint64_t)INT64_MAX + round : random_next(&random) >> round % 64;
        int64_t value = (int64_t)(round % 3 == 2 ? -bits : bits);
        char ours[INTEGER_TEXT_MAX];
        char theirs[32];
        snprintf(theirs, sizeof theirs, "%" PRId64, value);
        assert_slice(slice_between(ours, integer_format(ours, value)), theirs);
        int64_t parsed = 0;
        assert_true(integer_parse(slice_of(theirs), &parsed) && parsed == value);
        snprintf(theirs, sizeof theirs, "%" PRIu64, bits);
        assert_slice(slice_between(ours, unsigned_format(ours, bits)), theirs);
    }
    int64_t unused;
    assert_false(integer_parse(SLICE("9223372036854775808"), &unused));
    assert_false(integer_parse(SLICE("-"), &unused));
}

static void calendar_matches_gmtime(void **state)
{
    (void)state;
    Random random = {5};
    for (uint64_t round = 0; round < ROUNDS * test_effort(); round++) {
        time_t seconds =
            (time_t)random_below(&random, 315569520000) - 62167219200; /* years 0-9999 */
        struct tm parts;
        char ours[TIME_TEXT_MAX];
        char theirs[40];
        strftime(theirs, sizeof theirs, "%m-%dT%TZ", gmtime_r(&seconds, &parts));
        Slice text = slice_between(ours, time_format(ours, (Instant){seconds, 0}));
        assert_int_equal(strtol(ours, NULL, 10), parts.tm_year + 1900);
        assert_slice(slice_skip(text, 5), theirs);
        Instant parsed;
        assert_ok(time_parse(text, &(TimeContext){0}, &parsed));
        assert_int_equal(parsed.seconds, seconds);
    }
}

static void times_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"2024-07-01T12:00:00.250+05:30", "2024-07-01T06:30:00.25Z"},
        {"2024-07-01 12:00", "2024-07-01T10:00:00Z"},
        {"2024/1/2", "2024-01-01T23:00:00Z"},
        {"2024-10-27 02:30", "2024-10-27T00:30:00Z"},
        {"2024-01-01 00:00:00 UTC", "2024-01-01T00:00:00Z"},
        {"now", "2024-01-01T00:00:00Z"},
        {"-1h30m", "2023-12-31T22:30:00Z"},
        {"1704067200", "2024-01-01T00:00:00Z"},
        {"1704067200000.001", "2024-01-01T00:00:00.000001Z"},
        {"1704067200000000001", "2024-01-01T00:00:00.000000001Z"},
        {"-1.5", "1969-12-31T23:59:59.9985Z"},
        {"2023-02-29", NULL},
        {"01/02/2024", NULL},
        {"2024-01-01T25:00", NULL},
        {"90m", NULL},
        {"", NULL},
    };
    TimeContext context = {.now = 1704067200 * SECOND, .fallback = UNIT_MILLISECOND};
    assert_ok(zone_parse(SLICE("Europe/Paris"), &context.zone));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Instant instant;
        char text[TIME_TEXT_MAX];
        if (cases[i][1]) {
            assert_ok(time_parse(slice_of(cases[i][0]), &context, &instant));
            assert_slice(slice_between(text, time_format(text, instant)), cases[i][1]);
        } else {
            assert_refused(time_parse(slice_of(cases[i][0]), &context, &instant), EINVAL,
                           "not a time");
        }
    }
    g_time_zone_unref(context.zone);
}

static void durations_and_sizes_print_in_their_largest_unit(void **state)
{
    (void)state;
    static const char *const durations[][2] = {
        {"90m", "90m"}, {"2w", "14d"}, {"365d", "1y"}, {"forever", "forever"}};
    static const char *const sizes[][2] = {
        {"1024M", "1G"}, {"1536 KiB", "1536K"}, {"5", "5"}, {"2gB", "2G"}};
    Buffer text = {0};
    int64_t duration;
    uint64_t size;
    for (size_t i = 0; i < COUNT_OF(durations); i++, text.len = 0) {
        assert_ok(duration_parse(slice_of(durations[i][0]), &duration));
        duration_format(&text, duration);
        assert_slice(buffer_slice(&text), durations[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++, text.len = 0) {
        assert_ok(size_parse(slice_of(sizes[i][0]), &size));
        size_format(&text, size);
        assert_slice(buffer_slice(&text), sizes[i][1]);
    }
    assert_refused(duration_parse(SLICE("5"), &duration), EINVAL, "not a duration");
    assert_refused(duration_parse(SLICE("99999999999y"), &duration), EINVAL, "not a duration");
    assert_refused(size_parse(SLICE("99999999999T"), &size), EINVAL, "not a size");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_has_one_name_and_every_name_one_key),
        cmocka_unit_test(a_shortened_name_spells_the_start_of_its_key),
        cmocka_unit_test(fields_come_back_from_each_format),
        cmocka_unit_test(integers_match_printf),
        cmocka_unit_test(calendar_matches_gmtime),
        cmocka_unit_test(times_are_read_as_people_write_them),
        cmocka_unit_test(durations_and_sizes_print_in_their_largest_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
