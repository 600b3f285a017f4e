#include "engine/scan.h"
#include "tests/unit/unit.h"

static int passes(const char *value, Comparison comparison, const char *operand)
{
    return condition_test(&(Condition){.comparison = comparison, .operand = slice_of(operand)},
                          slice_of(value));
}

static void numbers_are_ordered_exactly(void **state)
{
    (void)state;
    static const char *const ascending[] = {"-1e400",
                                            "-10",
                                            "-9.5",
                                            "-0.001",
                                            "0",
                                            "1e-400",
                                            "0.00999",
                                            ".01",
                                            "2",
                                            "10",
                                            "10.5",
                                            "9007199254740992",
                                            "9007199254740993",
                                            "123456789012345678901234567890",
                                            "1E+400"};
    for (size_t a = 0; a < COUNT_OF(ascending); a++) {
        for (size_t b = 0; b < COUNT_OF(ascending); b++) {
            assert_int_equal(passes(ascending[a], COMPARE_LESS, ascending[b]), a < b);
            assert_int_equal(passes(ascending[a], COMPARE_LESS_EQUAL, ascending[b]), a <= b);
            assert_int_equal(passes(ascending[a], COMPARE_GREATER, ascending[b]), a > b);
            assert_int_equal(passes(ascending[a], COMPARE_GREATER_EQUAL, ascending[b]), a >= b);
        }
    }
}

static void spellings_of_a_number_tie_but_are_not_equal(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"10", "010.0"}, {"10", "1e1"}, {"+10", "10."}, {"0", "-0.0"}, {"0.05", "5e-2"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_true(passes(pairs[i][0], COMPARE_LESS_EQUAL, pairs[i][1]));
        assert_true(passes(pairs[i][0], COMPARE_GREATER_EQUAL, pairs[i][1]));
        assert_false(passes(pairs[i][0], COMPARE_EQUAL, pairs[i][1]));
        assert_true(passes(pairs[i][0], COMPARE_NOT_EQUAL, pairs[i][1]));
    }
}

static void text_is_ordered_by_bytes_and_never_against_a_number(void **state)
{
    (void)state;
    assert_true(passes("2024-01-02", COMPARE_GREATER, "2024-01-01"));
    assert_true(passes("10", COMPARE_LESS, "9x"));
    static const char *const others[] = {"", "n/a", "-", ".", "1e", "1 ", "0x10", "inf"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_false(passes(others[i], COMPARE_GREATER, "5"));
        assert_false(passes(others[i], COMPARE_LESS_EQUAL, "5"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_ordered_exactly),
        cmocka_unit_test(spellings_of_a_number_tie_but_are_not_equal),
        cmocka_unit_test(text_is_ordered_by_bytes_and_never_against_a_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
