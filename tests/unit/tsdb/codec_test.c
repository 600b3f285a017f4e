/* Columns and chunks come back bit for bit, and usual data takes little more than its entropy. */
#include "tests/unit/random.h"
#include "tests/unit/unit.h"
#include "tsdb/codec/chunk.h"
#include "tsdb/codec/decimal.h"
#include "tsdb/codec/values.h"

enum { COUNT_MAX = CHUNK_ROWS_MAX };

/* Returns the size. */
static size_t round_trip(ValueType type, const Value *values, size_t count)
{
    Arena arena = {0};
    Buffer bytes = {0};
    int scale = values_encode(&bytes, type, values, count, &arena);
    char *exact = memory_alloc(bytes.len); /* so that the sanitizer sees a read past the end */
    memcpy(exact, bytes.data, bytes.len);
    Decoder in = decoder_of((Slice){exact, bytes.len});
    Value *decoded = NEW_ARRAY(Value, count);
    assert_int_equal(values_decode(&in, type, decoded, count, &arena), scale);
    assert_false(in.failed);
    assert_int_equal(decoder_left(&in), 0);
    assert_memory_equal(decoded, values, count * sizeof *values);
    size_t size = bytes.len;
    free(decoded);
    free(exact);
    buffer_free(&bytes);
    arena_free(&arena);
    return size;
}

static void fill_randomly(Random *random, Value *values, size_t count)
{
    uint64_t mask = UINT64_MAX >> random_below(random, 64);
    uint64_t factor =
        random_one_in(random, 3) ? random_next(random) >> random_below(random, 64) : 1;
    uint64_t order = random_below(random, 3);
    uint64_t odds = 1 + random_below(random, 2) * random_below(random, 100);
    uint64_t step = random_next(random) >> random_below(random, 64);
    uint64_t number = random_one_in(random, 4) ? (uint64_t)INT64_MIN : random_next(random) & mask;
    uint64_t noise = random_one_in(random, 3) ? mask : 0;
    bool has_outliers = random_one_in(random, 2);
    for (size_t i = 0; i < count; i++) {
        uint64_t change = random_one_in(random, odds) ? (random_next(random) & mask) * factor : 0;
        if (has_outliers && random_one_in(random, 50))
            change = random_one_in(random, 3) ? (uint64_t)INT64_MIN : random_next(random);
        step += order == 2 ? change : 0;
        number += order == 2 ? step : order == 1 ? change : 0;
        values[i].bits = (order ? number : number + change) + (random_next(random) & noise);
    }
}

static void any_column_comes_back(void **state)
{
    (void)state;
    static Value values[COUNT_MAX];
    Random random = {1};
    for (size_t round = 0; round < 4000 * test_effort(); round++) {
        size_t count = 1 + random_below(&random, random_one_in(&random, 20) ? COUNT_MAX : 100);
        fill_randomly(&random, values, count);
        round_trip(TYPE_INTEGER, values, count);
        round_trip(TYPE_FLOAT, values, count);
        const double oddities[] = {NAN, INFINITY, -0.0, 0.1 + 0.2, 5e-324, 1e300, 0.001};
        double divisor = powers_of_ten[random_below(&random, 8)];
        for (size_t i = 0; i < count; i++)
            values[i].real = random_one_in(&random, 40)
                                 ? oddities[random_below(&random, COUNT_OF(oddities))]
                                 : (double)(values[i].integer % 100000000) / divisor;
        round_trip(TYPE_FLOAT, values, count);
    }
}

/* Roughly normal, with a deviation of 1. */
static double random_normal(Random *random)
{
    double sum = -6;
    for (size_t i = 0; i < 12; i++)
        sum += (double)random_below(random, 1 << 20) / (1 << 20);
    return sum;
}

static void usual_columns_are_small(void **state)
{
    (void)state;
    enum { COUNT = 3600 };
    static Value walk[COUNT];
    static Value sensor[COUNT];
    static Value noisy[COUNT];
    static Value counter[COUNT];
    static Value steady[COUNT];
    Random random = {2};
    int64_t level = 50;
    int64_t hundredths = 2000;
    for (size_t i = 0; i < COUNT; i++) {
        walk[i].integer = level += lround(random_normal(&random));
        sensor[i].real = (double)(hundredths += lround(8 * random_normal(&random))) / 100;
        noisy[i].integer = level + lround(10 * random_normal(&random)) + 3 * (int64_t)i;
        counter[i].bits = i % 1000 ? counter[i - 1].bits + 4096 * random_below(&random, 16) : 0;
        steady[i].real = i < 1000 ? 0.25 : 99.5;
    }
    sensor[77].real = NAN;
    assert_in_range(round_trip(TYPE_INTEGER, walk, COUNT), 1,
                    COUNT * 2.3 / 8); /* entropy: 2.1 bits */
    assert_in_range(round_trip(TYPE_FLOAT, sensor, COUNT), 1, COUNT * 5.4 / 8); /* 5.05 */
    /* Its plain differences have an entropy of 5.87 bits. */
    assert_in_range(round_trip(TYPE_INTEGER, noisy, COUNT), 1, COUNT * 5.8 / 8);
    assert_in_range(round_trip(TYPE_INTEGER, counter, COUNT), 1, COUNT * 4.8 / 8); /* 4 */
    assert_in_range(round_trip(TYPE_FLOAT, steady, COUNT), 1, 20);
}

static void a_chunk_knows_its_sums_and_refuses_to_be_cut(void **state)
{
    (void)state;
    enum { ROWS = 100 };
    int64_t times[ROWS];
    Value values[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        times[i] = -500 + 10 * (int64_t)i;
        values[i].real = (double)i / 4 - 5;
    }
    Track tracks[] = {{0, TYPE_FLOAT, NO_SCALE, ROWS, times, values},
                      {9, TYPE_FLOAT, NO_SCALE, 2, times + 7, values}};
    Arena arena = {0};
    Buffer cell = {0};
    chunk_encode(&cell, &(Frame){tracks, 2}, (Times){times, ROWS}, &arena);

    Chunk chunk;
    Digest digests[2];
    size_t count;
    assert_ok(chunk_open(buffer_slice(&cell), times[ROWS - 1], &chunk));
    assert_int_equal(chunk.range.from, -500);
    assert_false(chunk_digests(&chunk, NULL, digests, &count));
    assert_true(chunk_digests(&chunk, &(FieldSet){&(bool){true}, 1}, digests, &count));
    assert_true(digest_value(digests, digests[0].least).real == -5);
    assert_true(digest_value(digests, digests[0].last).real == 19.75);
    assert_true(digest_value(digests, (int64_t)digests[0].sum).real == 737.5);

    Frame frame;
    assert_ok(chunk_decode(&chunk, NULL, &arena, &frame));
    assert_int_equal(frame.tracks[1].field, 9);
    assert_int_equal(frame.tracks[1].times[1], times[8]);
    for (size_t len = 0; len < cell.len; len++) {
        int result = chunk_open(slice_head(buffer_slice(&cell), len), times[ROWS - 1], &chunk);
        assert_refused(result < 0 ? result : chunk_decode(&chunk, NULL, &arena, &frame), EIO,
                       "damaged");
    }
    buffer_free(&cell);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_column_comes_back),
        cmocka_unit_test(usual_columns_are_small),
        cmocka_unit_test(a_chunk_knows_its_sums_and_refuses_to_be_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
