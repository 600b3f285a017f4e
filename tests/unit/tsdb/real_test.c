/* Doubles as text, against libc. */
#include "fs/text/real.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static const char *format(double real)
{
    static char text[REAL_ROOM];
    *real_format(text, real) = '\0';
    assert_true(strlen(text) <= REAL_TEXT_MAX);
    return text;
}

static void floats_print_as_people_write_them(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0",
        "-0",
        "1",
        "0.72",
        "-12.005",
        "100",
        "0.0001",
        "0.000001",
        "1e-07",
        "0.30000000000000004",
        "9000000000000000000",
        "100000000000000000000",
        "1e+21",
        "2.964393875e-314",
        "5e-324",
        "1.7976931348623157e+308",
        "999999999999.999",
        "9007199254740992",
        "NaN",
        "+Inf",
        "-Inf",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double real;
        assert_true(real_parse(slice_of(texts[i]), &real));
        assert_string_equal(format(real), texts[i]);
    }
}

static void what_is_no_number_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",      "-",    ".",  "1e",    "1e+", "e5",
                                        "1.2.3", "0x10", "1 ", "1e999", "in",  "--1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double real;
        assert_false(real_parse(slice_of(texts[i]), &real));
    }
}

static double random_real(Random *random)
{
    Value value = {.bits = random_next(random)};
    if (random_one_in(random, 4))
        return (double)(value.bits >> random_below(random, 64)) /
               powers_of_ten[random_below(random, 20)];
    if (!random_one_in(random, 8)) /* near the magnitudes that do without libc */
        value.bits = value.bits >> 12 | (970 + random_below(random, 120)) << 52;
    if (random_one_in(random, 8))
        value.bits &= UINT64_MAX << random_below(random, 53);
    return isfinite(value.real) ? value.real : 1;
}

static void printing_is_shortest_and_exact(void **state)
{
    (void)state;
    Random random = {3};
    for (size_t round = 0; round < 100000 * test_effort(); round++) {
        double real = random_real(&random);
        const char *text = format(real);
        if (strtod(text, NULL) != real)
            fail_test("%.17g printed as %s", real, text);
        const char *first = text + strspn(text, "-0.");
        int digits = (int)strcspn(first, "e");
        while (digits && strchr("0.", first[digits - 1]))
            digits--;
        digits -= memchr(first, '.', (size_t)digits) != NULL;
        char shorter[REAL_ROOM];
        snprintf(shorter, sizeof shorter, "%.*e", MAX(digits - 2, 0), real);
        if (digits > 1 && strtod(shorter, NULL) == real)
            fail_test("%s could be %s", text, shorter);
    }
}

static void parsing_rounds_as_libc_does(void **state)
{
    (void)state;
    Random random = {4};
    for (size_t round = 0; round < 100000 * test_effort(); round++) {
        char text[REAL_ROOM];
        if (random_one_in(&random, 2)) /* often exactly between two doubles */
            snprintf(text, sizeof text, "%llu.%de%d",
                     (unsigned long long)(random_next(&random) >> (8 + random_below(&random, 6))),
                     5 * (int)random_below(&random, 2),
                     (int)(random_below(&random, 2) * (random_below(&random, 70) - 35)));
        else
            snprintf(text, sizeof text, "%.*g", 1 + (int)random_below(&random, 21),
                     random_real(&random) / 2);
        double real;
        if (!real_parse(slice_of(text), &real) || real != strtod(text, NULL))
            fail_test("%s read as %.17g", text, real);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_print_as_people_write_them),
        cmocka_unit_test(what_is_no_number_is_refused),
        cmocka_unit_test(printing_is_shortest_and_exact),
        cmocka_unit_test(parsing_rounds_as_libc_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
