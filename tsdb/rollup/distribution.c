#include "tsdb/rollup/distribution.h"

#include "engine/base/cancel.h"
#include "tsdb/codec/decimal.h"
#include "tsdb/util/vectorized.h"

enum { BIN_SHIFT = 46 };

#define SIGN_BIT (UINT64_C(1) << 63)

static inline uint64_t key_of(ValueType type, Value value)
{
    if (type == TYPE_FLOAT)
        return value.bits ^ ((uint64_t)(value.integer >> 63) | SIGN_BIT);
    return type == TYPE_INTEGER ? key_of_signed(value.integer) : value.bits;
}

static inline Value value_of(ValueType type, uint64_t key)
{
    if (type == TYPE_FLOAT)
        return (Value){.bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key};
    return (Value){.bits = type == TYPE_INTEGER ? key ^ SIGN_BIT : key};
}

VECTORIZED void distribution_add(Distribution *distribution, ValueType type, const Value *values,
                                 size_t count)
{
    vector_reserve(&distribution->keys, distribution->keys.count + count);
    uint64_t *keys = distribution->keys.items + distribution->keys.count;
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(type, values[i]);
    distribution->keys.count += count;
}

/* ---- Bins ---- */

static void tidy_bins(Distribution *distribution)
{
    KeyedList *bins = &distribution->bins;
    keyed_sort(bins->items, bins->count);
    size_t kept = 0;
    for (size_t i = 0; i < bins->count; i++) {
        if (kept && bins->items[kept - 1].key == bins->items[i].key)
            bins->items[kept - 1].item += bins->items[i].item;
        else
            bins->items[kept++] = bins->items[i];
    }
    bins->count = distribution->tidy_bins = kept;
}

void distribution_add_bin(Distribution *distribution, uint64_t bin, uint64_t count)
{
    vector_push(&distribution->bins, (Keyed){bin, count});
    if (distribution->bins.count > 4 * distribution->tidy_bins + 256)
        tidy_bins(distribution);
}

static inline uint32_t bin_of(double real)
{
    return (uint32_t)(key_of(TYPE_FLOAT, (Value){.real = real}) >> BIN_SHIFT);
}

VECTORIZED static void find_bins(ValueType type, const Value *values, uint32_t *bins, size_t count)
{
    if (type == TYPE_FLOAT) {
        for (size_t i = 0; i < count; i++)
            bins[i] = bin_of(values[i].real);
        return;
    }
    uint64_t limit = (uint64_t)DECIMAL_DIGITS_LIMIT;
    uint64_t offset = type == TYPE_INTEGER ? limit / 2 : 0;
    uint64_t sizes = 0;
    for (size_t i = 0; i < count; i++) {
        bins[i] = bin_of(decimal_whole(values[i].integer));
        sizes |= values[i].bits + offset;
    }
    for (size_t i = 0; sizes >= limit && i < count; i++)
        bins[i] = bin_of(value_as_double(type, values[i]));
}

enum { TABLE_SLOTS = 1024, BLOCK = 512 };

typedef struct BinCount {
    uint32_t bin;
    uint32_t count;
} BinCount;

/* Counts of neighbouring bins, which most numbers fall in. A bin that loses its slot is listed. */
struct BinTable {
    size_t numbers;
    BinCount slots[TABLE_SLOTS];
};

HOT_INLINE void count_bin(Distribution *distribution, BinCount *slots, uint32_t bin)
{
    BinCount *slot = &slots[bin % TABLE_SLOTS];
    if (__builtin_expect(slot->bin != bin, 0)) {
        if (slot->count)
            distribution_add_bin(distribution, slot->bin, slot->count);
        *slot = (BinCount){bin, 0};
    }
    slot->count++;
}

static void list_table(Distribution *distribution)
{
    BinTable *table = distribution->table;
    for (const BinCount *slot = table->slots; slot < table->slots + TABLE_SLOTS; slot++)
        if (slot->count)
            vector_push(&distribution->bins, (Keyed){slot->bin, slot->count});
    *table = (BinTable){0};
}

/* Successive numbers often share a bin, and each count would wait for the one before; so they are
 * taken from four places in turn. */
static void count_in_table(Distribution *distribution, const uint32_t *bins, size_t count)
{
    BinCount *slots = distribution->table->slots;
    size_t stride = count / 4;
    for (size_t i = 0; i < stride; i++) {
        uint32_t taken[] = {bins[i], bins[i + stride], bins[i + 2 * stride], bins[i + 3 * stride]};
#pragma GCC unroll 4
        for (size_t place = 0; place < 4; place++)
            count_bin(distribution, slots, taken[place]);
    }
    for (size_t i = 4 * stride; i < count; i++)
        count_bin(distribution, slots, bins[i]);
    distribution->table->numbers += count;
    if (distribution->table->numbers > INT32_MAX)
        list_table(distribution);
}

static void add_to_bins(Distribution *distribution, ValueType type, const Value *values,
                        size_t count)
{
    uint32_t bins[BLOCK];
    for (size_t start = 0; start < count; start += BLOCK) {
        size_t size = MIN(count - start, BLOCK);
        find_bins(type, values + start, bins, size);
        if (distribution->table)
            count_in_table(distribution, bins, size);
        for (size_t i = 0; !distribution->table && i < size; i++)
            distribution_add_bin(distribution, bins[i], 1);
    }
}

static void move_keys_to_bins(Distribution *distribution, ValueType type)
{
    Value values[BLOCK];
    for (size_t start = 0; start < distribution->keys.count; start += BLOCK) {
        size_t size = MIN(distribution->keys.count - start, BLOCK);
        for (size_t i = 0; i < size; i++)
            values[i] = value_of(type, distribution->keys.items[start + i]);
        add_to_bins(distribution, type, values, size);
    }
    distribution->keys.count = 0;
}

size_t distribution_add_roughly(Distribution *distribution, ValueType type, const Value *values,
                                size_t count)
{
    if (distribution->table) {
        add_to_bins(distribution, type, values, count);
        return 0;
    }
    distribution_add(distribution, type, values, count);
    if (distribution->keys.count > TABLE_SLOTS) {
        distribution->table = NEW(BinTable);
        move_keys_to_bins(distribution, type);
        vector_free(&distribution->keys);
    }
    return count * sizeof(uint64_t);
}

void distribution_coarsen(Distribution *distribution, ValueType type)
{
    enum { WORTH_A_TABLE = 128 };
    if (!distribution->table && distribution->keys.count > WORTH_A_TABLE)
        distribution->table = NEW(BinTable);
    move_keys_to_bins(distribution, type);
    if (distribution->table)
        list_table(distribution);
    free(distribution->table);
    distribution->table = NULL;
    tidy_bins(distribution);
}

/* To four digits, so as not to look more exact than it is. */
static double round_roughly(double real)
{
    if (fabs(real) >= 1000 || fabs(real) < 1e-18)
        return fabs(real) >= 1000 ? round(real) : real;
    int scale = 1;
    while (fabs(real) * powers_of_ten[scale] < 1000)
        scale++;
    return decimal_value(decimal_digits(real, scale), scale);
}

/* Whole numbers below 128 have a bin each, and so come back exactly. */
static Value middle_of_bin(ValueType type, uint64_t bin)
{
    double middle = value_of(TYPE_FLOAT, bin << BIN_SHIFT | UINT64_C(1) << (BIN_SHIFT - 1)).real;
    if (fabs(middle) < 0x1p-1028 || !isfinite(middle))
        middle = 0;
    if (type == TYPE_FLOAT)
        return (Value){.real = round_roughly(middle)};
    if (type == TYPE_INTEGER)
        return (Value){.integer = (int64_t)fmin(fmax(middle, -0x1p63), 0x1.fffffffffffffp62)};
    return (Value){.bits = (uint64_t)fmin(fmax(middle, 0), 0x1.fffffffffffffp63)};
}

static Value select_bin(Distribution *distribution, ValueType type, uint64_t rank)
{
    distribution_coarsen(distribution, type);
    const Keyed *bin = distribution->bins.items;
    for (size_t left = distribution->bins.count; left > 1 && rank >= bin->item; left--)
        rank -= bin++->item;
    return middle_of_bin(type, bin->key);
}

/* ---- Exact numbers ---- */

/* Moves the keys below `limit` to the front, without a branch, and returns how many they are. */
static size_t partition_below(uint64_t *keys, size_t count, uint64_t limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = keys[i];
        keys[i] = keys[below];
        keys[below] = key;
        below += key < limit;
    }
    return below;
}

/* Quickselect. A rank near either end, as most are, leans the pivot that way. */
static uint64_t select_key(uint64_t *keys, size_t count, size_t rank)
{
    for (uint64_t random = count; count > 1;) {
        uint64_t samples[3];
        for (size_t i = 0; i < COUNT_OF(samples); i++) {
            random = random * UINT64_C(6364136223846793005) + 1;
            samples[i] = keys[(unsigned __int128)random * count >> 64];
        }
        uint64_t low = MIN(MIN(samples[0], samples[1]), samples[2]);
        uint64_t high = MAX(MAX(samples[0], samples[1]), samples[2]);
        uint64_t middle = samples[0] ^ samples[1] ^ samples[2] ^ low ^ high;
        uint64_t pivot = rank > count - count / 8 ? high : rank < count / 8 ? low : middle;

        size_t passed = partition_below(keys, count, pivot);
        if (rank < passed) {
            count = passed;
            continue;
        }
        if (pivot == UINT64_MAX)
            return pivot;
        passed += partition_below(keys + passed, count - passed, pivot + 1);
        if (rank < passed)
            return pivot;
        keys += passed;
        count -= passed;
        rank -= passed;
    }
    return keys[0];
}

int distribution_spill(Distribution *distribution, RankSpill *spill)
{
    int result = spill->file ? 0 : store_open_spill(spill->store, &spill->file);
    Slice bytes = {(const char *)distribution->keys.items,
                   distribution->keys.count * sizeof(uint64_t)};
    if (result == 0)
        result = file_write(spill->file, spill->size, bytes);
    if (result < 0)
        return result;
    vector_push(&distribution->spilled, (SpilledKeys){spill->size, distribution->keys.count});
    spill->size += bytes.len;
    vector_free(&distribution->keys);
    return 0;
}

enum { DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS, KEYS_PER_READ = 1 << 14 };

/* Counts, by their digit at `shift`, the spilled keys whose higher digits are those of `prefix`. */
static int count_digits(const Distribution *distribution, RankSpill *spill, uint64_t prefix,
                        unsigned shift, uint64_t *counts)
{
    uint64_t *keys = NEW_ARRAY(uint64_t, KEYS_PER_READ);
    int result = 0;
    for (size_t i = 0; result == 0 && i < distribution->spilled.count; i++) {
        SpilledKeys rest = distribution->spilled.items[i];
        while (rest.count && (result = cancel_check()) == 0) {
            size_t count = MIN(rest.count, KEYS_PER_READ);
            result = file_read(spill->file, rest.offset, (char *)keys, count * sizeof *keys);
            if (result < 0)
                break;
            for (size_t j = 0; j < count; j++)
                counts[keys[j] >> shift & (DIGITS - 1)] += (keys[j] ^ prefix) >> shift < DIGITS;
            rest = (SpilledKeys){rest.offset + count * sizeof *keys, rest.count - count};
        }
    }
    free(keys);
    return result;
}

/* Finds the key a digit at a time, with one pass over the file for each. */
static int select_spilled(Distribution *distribution, uint64_t rank, RankSpill *spill,
                          uint64_t *key)
{
    int result = distribution->keys.count ? distribution_spill(distribution, spill) : 0;
    uint64_t *counts = NEW_ARRAY(uint64_t, DIGITS);
    *key = 0;
    for (unsigned shift = 64; result == 0 && shift;) {
        shift -= DIGIT_BITS;
        memset(counts, 0, DIGITS * sizeof *counts);
        result = count_digits(distribution, spill, *key, shift, counts);
        uint64_t digit = 0;
        while (digit < DIGITS - 1 && rank >= counts[digit])
            rank -= counts[digit++];
        *key |= digit << shift;
    }
    free(counts);
    return result;
}

int distribution_select(Distribution *distribution, ValueType type, uint64_t rank, RankSpill *spill,
                        Value *value)
{
    if (distribution->bins.count || distribution->table) {
        *value = select_bin(distribution, type, rank);
        return 0;
    }
    uint64_t key = 0;
    int result = 0;
    if (distribution->spilled.count)
        result = select_spilled(distribution, rank, spill, &key);
    else
        key = select_key(distribution->keys.items, distribution->keys.count, rank);
    *value = value_of(type, key);
    return result;
}

void distribution_clear(Distribution *distribution)
{
    enum { KEPT_MAX = 512 };
    if (distribution->table || distribution->keys.capacity + distribution->bins.capacity > KEPT_MAX)
        distribution_free(distribution);
    distribution->keys.count = distribution->spilled.count = 0;
    distribution->bins.count = distribution->tidy_bins = 0;
}

void distribution_free(Distribution *distribution)
{
    vector_free(&distribution->keys);
    vector_free(&distribution->spilled);
    vector_free(&distribution->bins);
    free(distribution->table);
    distribution->table = NULL;
}
