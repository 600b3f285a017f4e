#include "tsdb/codec/codes.h"

#include "tsdb/codec/bits.h"
#include "tsdb/util/vectorized.h"

/* Fewer codes than this gain too little from a choice of coder to repay making it. */
enum { SHORT_COLUMN = 16 };

/* Compares how far apart distant members are at each order, which needs no idea of their centre. */
unsigned coding_choose_order(const uint64_t *numbers, size_t count)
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

/* Sets the width, and the flags that say how the codes are stored. Returns about their bits. */
static size_t choose_coder(const Spread *spread, size_t count, bool outliers_allowed,
                           Coding *coding)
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
    if (flags && spread->longest > coding->width + (flags & RICE ? UNARY_LIMIT_BITS : 0))
        coding->flags |= OUTLIERS;
    return best;
}

static bool mostly_alternates(const uint64_t *codes, size_t count)
{
    uint64_t turns = 0;
    for (size_t i = 1; i < count; i++)
        turns += (codes[i] ^ codes[i - 1]) >> 63;
    return turns * 20 > count * 11;
}

/* Sets the coder that suits the codes as they are, or damps them if that is better. */
static void choose_coder_and_damping(uint64_t *codes, size_t count, const Spread *spread,
                                     bool outliers_allowed, Coding *coding, Arena *scratch)
{
    Coding trial = *coding;
    size_t bits = choose_coder(spread, count, outliers_allowed, coding);
    if (!(coding->flags & ORDER_MASK) || !mostly_alternates(codes, count))
        return;
    uint64_t *damped = ARENA_ARRAY(scratch, uint64_t, count);
    for (size_t i = 0, code = 0; i < count; i++)
        damped[i] = code = codes[i] + damping_of(code);
    Spread damped_spread;
    measure_spread(damped, count, &damped_spread);
    if (choose_coder(&damped_spread, count, outliers_allowed, &trial) < bits &&
        trial.flags & SIGNED) {
        memcpy(codes, damped, count * sizeof *codes);
        *coding = trial;
        coding->flags |= DAMPED;
    }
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

VECTORIZED void coding_make_codes(Coding *coding, uint64_t *codes, size_t count,
                                  bool outliers_allowed, Arena *scratch)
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

    choose_coder_and_damping(codes, count, &spread, outliers_allowed, coding, scratch);
    if (coding->flags & SIGNED) {
        for (size_t i = 0; i < count; i++)
            codes[i] = zigzag((int64_t)codes[i]);
    } else {
        pack_plainly(codes, count, coding);
    }
}
