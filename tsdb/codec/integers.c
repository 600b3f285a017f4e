/*
 * A column is differenced 0, 1 or 2 times (its order). What is left is `base + factor * code`,
 * where the codes are either packed at one width, or signed and Rice-coded. Outliers, which would
 * widen every code, are set apart; a column that seldom changes has nothing else.
 *
 *   flags      1 byte: the order, and the flags below. A column of one number is just a varint.
 *   leading    `order` signed varints: the first number, the first difference
 *   base       signed varint
 *   factor     varint, if SCALED
 *   width      1 byte
 *   codes      if RICE, the high bits of each in unary; then the low `width` bits of each
 *   outliers   if OUTLIERS: a varint count, then their positions and their codes as two columns,
 *              which have no outliers of their own
 */
#include "tsdb/codec/integers.h"

#include "tsdb/codec/bits.h"
#include "tsdb/util/vectorized.h"

enum { ORDER_MASK = 3, ORDER_MAX = 2, RICE = 4, SIGNED = 8, SCALED = 16, OUTLIERS = 32 };

/* Fewer codes than this gain too little from a choice of coder to repay making it. */
enum { SHORT_COLUMN = 16 };

typedef struct Coding {
    unsigned flags;
    uint64_t base;
    uint64_t factor;
    unsigned width;
} Coding;

typedef struct Outliers {
    uint64_t *positions;
    uint64_t *codes;
    size_t count;
} Outliers;

/* ---- Choosing a coding ---- */

/* Compares how far apart distant members are at each order, which needs no idea of their centre. */
static unsigned choose_order(const uint64_t *numbers, size_t count)
{
    enum { SAMPLES = 48 };
    if (count < SHORT_COLUMN)
        return count > 2;
    size_t pairs = MIN((count - 2) / 2, SAMPLES);
    size_t step = (count - 2) / 2 / pairs;
    size_t bits[ORDER_MAX + 1] = {0};
    for (size_t i = 0; i < pairs; i++) {
        const uint64_t *early = numbers + i * step;
        const uint64_t *late = numbers + count - 3 - i * step;
        uint64_t gaps[] = {late[0] - early[0], late[1] - early[1], late[2] - early[2]};
        bits[0] += bits_needed(zigzag((int64_t)gaps[1]));
        bits[1] += bits_needed(zigzag((int64_t)(gaps[1] - gaps[0])));
        bits[2] += bits_needed(zigzag((int64_t)(gaps[2] - 2 * gaps[1] + gaps[0])));
    }
    size_t margin = pairs / 4;
    if (bits[2] + 2 * margin < bits[1] && bits[2] < bits[0])
        return 2;
    return bits[0] + margin < bits[1] ? 0 : 1;
}

static int64_t median_of_three(int64_t a, int64_t b, int64_t c)
{
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* A member that is probably near the median. */
static uint64_t typical_member(const uint64_t *numbers, size_t count)
{
    int64_t medians[3];
    for (size_t i = 0; i < 3; i++)
        medians[i] =
            median_of_three((int64_t)numbers[count * i / 9], (int64_t)numbers[count * (i + 3) / 9],
                            (int64_t)numbers[count * (i + 6) / 9]);
    return (uint64_t)median_of_three(medians[0], medians[1], medians[2]);
}

/* The greatest common divisor of signed numbers; 0 if they all are. */
static uint64_t common_factor(const uint64_t *numbers, size_t count)
{
    uint64_t factor = 0;
    bool has_one = false; /* as small steps nearly always do, which saves dividing */
    for (size_t i = 0; i < MIN(count, SHORT_COLUMN); i++)
        has_one |= numbers[i] == 1 || numbers[i] == UINT64_MAX;
    if (has_one)
        return 1;
    for (size_t i = 0; i < count && factor != 1; i++) {
        uint64_t other = (int64_t)numbers[i] < 0 ? -numbers[i] : numbers[i];
        while (other) {
            uint64_t rest = factor % other;
            factor = other;
            other = rest;
        }
    }
    return factor > INT64_MAX ? 1 : factor;
}

/* What the signed numbers that are to be coded look like. */
typedef struct Spread {
    int64_t least;
    int64_t most;
    uint32_t by_length[65]; /* how many need this many bits as zigzags */
    unsigned median_length;
    unsigned longest;
} Spread;

static void measure_spread(const uint64_t *numbers, size_t count, Spread *spread)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, (int64_t)numbers[i]);
        most = MAX(most, (int64_t)numbers[i]);
    }
    *spread = (Spread){.least = least, .most = most};
    for (size_t i = 0; i < count; i++)
        spread->by_length[bits_needed(zigzag((int64_t)numbers[i]))]++;
    spread->longest = bits_needed(zigzag(spread->least) | zigzag(spread->most));
    for (size_t seen = spread->by_length[0]; 2 * seen < count;)
        seen += spread->by_length[++spread->median_length];
}

/* The mean of the numbers that are not outliers, rounded. */
static int64_t centre_of(const uint64_t *numbers, size_t count, const Spread *spread)
{
    if (spread->median_length > 48)
        return 0;
    uint64_t limit = UINT64_C(8) << spread->median_length;
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += zigzag((int64_t)numbers[i]) < limit ? (int64_t)numbers[i] : 0;
    return (sum + (sum < 0 ? -1 : 1) * (int64_t)count / 2) / (int64_t)MAX(count, 1);
}

static size_t outlier_bits(const Spread *spread, unsigned longest_kept)
{
    enum { HEADER_BITS = 56, POSITION_BITS = 6 };
    size_t bits = spread->longest > longest_kept ? HEADER_BITS : 0;
    for (unsigned length = longest_kept + 1; length <= spread->longest; length++)
        bits += (size_t)spread->by_length[length] * (length + POSITION_BITS);
    return bits;
}

static size_t rice_bits(const Spread *spread, size_t count, unsigned width)
{
    size_t bits = count * (width + 1) + outlier_bits(spread, width + UNARY_LIMIT_BITS);
    for (unsigned high = 1; high <= UNARY_LIMIT_BITS && width + high <= 64; high++) {
        size_t tenths = (14 << (high - 1)) - 4; /* lesser quotients are the likelier */
        bits += spread->by_length[width + high] * tenths / 10;
    }
    return bits;
}

/* Sets the width, and the flags that say how the codes are stored. */
static void choose_coder(const Spread *spread, size_t count, bool outliers_allowed, Coding *coding)
{
    coding->width = bits_needed((uint64_t)spread->most - (uint64_t)spread->least);
    size_t best = count * coding->width;
    unsigned flags = 0;
    if (outliers_allowed && outlier_bits(spread, 0) < best) {
        best = outlier_bits(spread, 0);
        flags = SIGNED;
        coding->width = 0;
    }
    unsigned median = spread->median_length;
    for (unsigned width = MAX(median, 2) - 2; width <= MIN(median + 1, 56); width++) {
        size_t bits = rice_bits(spread, count, width) + 8;
        if (bits < best && (outliers_allowed || spread->longest <= width + UNARY_LIMIT_BITS)) {
            best = bits;
            flags = SIGNED | RICE;
            coding->width = width;
        }
    }
    coding->flags |= flags;
}

static void subtract(uint64_t *numbers, size_t count, uint64_t amount)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] -= amount;
}

static void pack_plainly(uint64_t *codes, size_t count, Coding *coding)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, (int64_t)codes[i]);
        most = MAX(most, (int64_t)codes[i]);
    }
    subtract(codes, count, (uint64_t)least);
    coding->base += (uint64_t)least * coding->factor;
    coding->width = bits_needed((uint64_t)most - (uint64_t)least);
}

/* Turns differences into codes, and completes `coding` to match. */
VECTORIZED static void make_codes(uint64_t *codes, size_t count, bool outliers_allowed,
                                  Coding *coding)
{
    coding->base = count < SHORT_COLUMN ? codes[0] : typical_member(codes, count);
    subtract(codes, count, coding->base);
    coding->factor = common_factor(codes, count);
    if (!coding->factor)
        return;
    if (coding->factor > 1) {
        coding->flags |= SCALED;
        for (size_t i = 0; i < count; i++)
            codes[i] = (uint64_t)((int64_t)codes[i] / (int64_t)coding->factor);
    }

    if (count < SHORT_COLUMN) {
        pack_plainly(codes, count, coding);
        return;
    }
    Spread spread;
    measure_spread(codes, count, &spread);
    uint64_t centre = spread.median_length ? (uint64_t)centre_of(codes, count, &spread) : 0;
    if (centre) {
        subtract(codes, count, centre);
        coding->base += centre * coding->factor;
        measure_spread(codes, count, &spread);
    }

    choose_coder(&spread, count, outliers_allowed, coding);
    if (coding->flags & SIGNED) {
        for (size_t i = 0; i < count; i++)
            codes[i] = zigzag((int64_t)codes[i]);
        if (spread.longest > coding->width + (coding->flags & RICE ? UNARY_LIMIT_BITS : 0))
            coding->flags |= OUTLIERS;
    } else {
        pack_plainly(codes, count, coding);
    }
}

/* ---- Writing ---- */

static void take_outliers(uint64_t *codes, size_t count, const Coding *coding, Arena *scratch,
                          Outliers *outliers)
{
    unsigned longest = coding->width + (coding->flags & RICE ? UNARY_LIMIT_BITS : 0);
    outliers->positions = ARENA_ARRAY(scratch, uint64_t, count);
    outliers->codes = ARENA_ARRAY(scratch, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        if (codes[i] >> longest) {
            outliers->positions[outliers->count] = i;
            outliers->codes[outliers->count++] = codes[i];
            codes[i] = 0;
        }
    }
}

/* Writes all but the outliers, which it allows only if there is somewhere to put them. */
static void encode_codes(Buffer *out, const uint64_t *numbers, size_t count, Arena *scratch,
                         Outliers *outliers)
{
    if (count <= 1) {
        if (count)
            encode_varint(out, zigzag((int64_t)numbers[0]));
        return;
    }
    unsigned order = choose_order(numbers, count);
    uint64_t *differences = ARENA_ARRAY(scratch, uint64_t, count);
    differences[0] = numbers[0];
    for (size_t i = 1; i < count; i++)
        differences[i] = numbers[i] - (order ? numbers[i - 1] : 0);
    for (size_t i = count - 1; order == 2 && i >= 2; i--)
        differences[i] -= differences[i - 1];

    uint64_t *codes = differences + order;
    count -= order;
    Coding coding = {.flags = order};
    make_codes(codes, count, outliers != NULL, &coding);
    if (outliers && coding.flags & OUTLIERS)
        take_outliers(codes, count, &coding, scratch, outliers);

    buffer_append_byte(out, (char)coding.flags);
    for (unsigned i = 0; i < order; i++)
        encode_varint(out, zigzag((int64_t)differences[i]));
    encode_varint(out, zigzag((int64_t)coding.base));
    if (coding.flags & SCALED)
        encode_varint(out, coding.factor);
    buffer_append_byte(out, (char)coding.width);
    if (coding.flags & RICE)
        bits_pack_unary(out, codes, count, coding.width);
    bits_pack(out, codes, count, coding.width);
}

void integers_encode(Buffer *out, const uint64_t *numbers, size_t count, Arena *scratch)
{
    Outliers outliers = {0};
    encode_codes(out, numbers, count, scratch, &outliers);
    if (!outliers.count)
        return;
    encode_varint(out, outliers.count);
    encode_codes(out, outliers.positions, outliers.count, scratch, NULL);
    encode_codes(out, outliers.codes, outliers.count, scratch, NULL);
}

/* ---- Reading ---- */

/* Reads the leading numbers and the codes. */
static Coding decode_codes(Decoder *in, uint64_t *numbers, size_t count)
{
    Coding coding = {.factor = 1};
    if (count <= 1) {
        if (count)
            numbers[0] = (uint64_t)unzigzag(decode_varint(in));
        return coding;
    }
    coding.flags = (unsigned)decode_varint(in);
    if ((coding.flags & ORDER_MASK) > MIN(ORDER_MAX, count - 1)) {
        decoder_fail(in);
        coding.flags = 0;
    }
    size_t order = coding.flags & ORDER_MASK;
    for (size_t i = 0; i < order; i++)
        numbers[i] = (uint64_t)unzigzag(decode_varint(in));
    coding.base = (uint64_t)unzigzag(decode_varint(in));
    if (coding.flags & SCALED)
        coding.factor = decode_varint(in);
    uint64_t width = decode_varint(in);
    if (width > 64)
        decoder_fail(in);
    coding.width = (unsigned)MIN(width, 64);
    if (coding.flags & RICE)
        bits_unpack_unary(in, numbers + order, count - order);
    else
        memset(numbers + order, 0, (count - order) * sizeof *numbers);
    bits_unpack_below(in, numbers + order, count - order, coding.width);
    return coding;
}

/* Inlined with constants for the last two, so that each kind has a loop with no branch. */
static inline void sum_codes(uint64_t *numbers, size_t count, Coding coding, size_t order,
                             bool is_signed)
{
    uint64_t step = order == 2 ? numbers[1] : 0;
    uint64_t number = numbers[0] + step;
    if (order == 2)
        numbers[1] = number;
    for (size_t i = order; i < count; i++) {
        uint64_t code = is_signed ? (uint64_t)unzigzag(numbers[i]) : numbers[i];
        step = (order == 2 ? step : 0) + coding.base + coding.factor * code;
        numbers[i] = number = (order ? number : 0) + step;
    }
}

VECTORIZED static void restore_numbers(uint64_t *numbers, size_t count, Coding coding)
{
    if (count <= 1)
        return;
    size_t order = coding.flags & ORDER_MASK;
    bool is_signed = coding.flags & SIGNED;
    if (coding.flags == 1 && !coding.width) /* even steps, as times mostly are */
        for (size_t i = 1, number = numbers[0]; i < count; i++)
            numbers[i] = number += coding.base;
    else if (order == 1 && is_signed)
        sum_codes(numbers, count, coding, 1, true);
    else if (order == 1)
        sum_codes(numbers, count, coding, 1, false);
    else if (order == 0)
        sum_codes(numbers, count, coding, 0, is_signed);
    else
        sum_codes(numbers, count, coding, 2, is_signed);
}

static void decode_outliers(Decoder *in, uint64_t *codes, size_t count, Arena *scratch)
{
    uint64_t outliers = decode_varint(in);
    if (outliers > count) {
        decoder_fail(in);
        return;
    }
    uint64_t *positions = ARENA_ARRAY(scratch, uint64_t, outliers);
    uint64_t *values = ARENA_ARRAY(scratch, uint64_t, outliers);
    restore_numbers(positions, outliers, decode_codes(in, positions, outliers));
    restore_numbers(values, outliers, decode_codes(in, values, outliers));
    for (size_t i = 0; i < outliers; i++) {
        if (positions[i] < count)
            codes[positions[i]] = values[i];
        else
            decoder_fail(in);
    }
}

void integers_decode(Decoder *in, uint64_t *numbers, size_t count, Arena *scratch)
{
    Coding coding = decode_codes(in, numbers, count);
    size_t order = coding.flags & ORDER_MASK;
    if (coding.flags & OUTLIERS)
        decode_outliers(in, numbers + order, count - order, scratch);
    restore_numbers(numbers, count, coding);
}
