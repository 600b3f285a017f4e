/* A percentile from bins is within 1% of the exact one, for numbers of any type, sign and size. */
#include "tests/unit/random.h"
#include "tests/unit/unit.h"
#include "tsdb/rollup/distribution.h"

#include <math.h>

static Value random_number(Random *random, ValueType type, unsigned bits)
{
    uint64_t size = random_next(random) >> (64 - bits) >> random_below(random, bits);
    if (type == TYPE_UNSIGNED)
        return (Value){.bits = size};
    int64_t integer = (int64_t)(size / 2) * (random_one_in(random, 3) ? -1 : 1);
    return type == TYPE_INTEGER ? (Value){.integer = integer}
                                : (Value){.real = (double)integer / 1000};
}

static double select_number(Distribution *distribution, ValueType type, uint64_t rank)
{
    Value value;
    assert_ok(distribution_select(distribution, type, rank, NULL, &value));
    return value_as_double(type, value);
}

static void rough_ranks_are_near_exact_ones(void **state)
{
    (void)state;
    enum { PART_MAX = 700 };
    Random random = {1};
    for (size_t round = 0; round < 200 * test_effort(); round++) {
        ValueType type = TYPE_FLOAT + random_below(&random, 3);
        unsigned bits = 1 + (unsigned)random_below(&random, 64);
        Distribution exact = {0};
        Distribution rough = {0};
        for (size_t parts = 1 + random_below(&random, 12); parts; parts--) {
            Value values[PART_MAX];
            size_t count = 1 + random_below(&random, PART_MAX);
            for (size_t i = 0; i < count; i++)
                values[i] = random_number(&random, type, bits);
            distribution_add(&exact, type, values, count);
            distribution_add_roughly(&rough, type, values, count);
            if (random_one_in(&random, 6))
                distribution_coarsen(&rough, type);
        }
        for (size_t i = 0; i < 10; i++) {
            uint64_t rank = random_below(&random, exact.keys.count);
            double right = select_number(&exact, type, rank);
            assert_true(fabs(select_number(&rough, type, rank) - right) <= fabs(right) / 100);
        }
        distribution_free(&exact);
        distribution_free(&rough);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rough_ranks_are_near_exact_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
