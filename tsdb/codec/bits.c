#include "tsdb/codec/bits.h"

#include "tsdb/util/vectorized.h"

/* The most bits that one unaligned word is sure to hold, wherever they start in its first byte. */
enum { WORD_BITS = 56 };

typedef struct BitWriter {
    char *at;
    uint64_t pending;
    unsigned pending_bits; /* below 8 between calls */
} BitWriter;

static BitWriter writer_start(Buffer *out, size_t most_bits)
{
    return (BitWriter){buffer_reserve(out, most_bits / 8 + 16), 0, 0};
}

static inline void writer_put(BitWriter *writer, uint64_t bits, unsigned width)
{
    writer->pending |= bits << writer->pending_bits;
    writer->pending_bits += width;
    store64(writer->at, writer->pending);
    writer->at += writer->pending_bits / 8;
    writer->pending >>= writer->pending_bits & ~7U;
    writer->pending_bits %= 8;
}

static void writer_finish(const BitWriter *writer, Buffer *out)
{
    buffer_commit(out, writer->at + (writer->pending_bits > 0));
}

/* The word at `at`, with zeroes for whatever lies past `end`. */
static inline uint64_t load_word(const char *at, const char *end)
{
    if (__builtin_expect(end - at >= 8, 1))
        return load64(at);
    if (end - at >= 4)
        return load32(at) | (uint64_t)load32(end - 4) << 8 * (end - at - 4);
    uint64_t word = 0;
    for (; end > at; end--)
        word = word << 8 | (uint8_t)end[-1];
    return word;
}

VECTORIZED void bits_pack(Buffer *out, const uint64_t *numbers, size_t count, unsigned width)
{
    if (width > WORD_BITS) {
        for (size_t i = 0; i < count; i++)
            encode64(out, numbers[i] & UINT64_MAX >> (64 - width));
        return;
    }
    BitWriter writer = writer_start(out, count * width);
    uint64_t mask = (UINT64_C(1) << width) - 1;
    for (size_t i = 0; width && i < count; i++)
        writer_put(&writer, numbers[i] & mask, width);
    writer_finish(&writer, out);
}

VECTORIZED void bits_unpack(Decoder *in, const uint8_t *restrict highs, uint64_t *restrict numbers,
                            size_t count, unsigned width)
{
    if (!width) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = highs[i];
        return;
    }
    if (width > WORD_BITS) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = decode64(in);
        return;
    }
    const char *bytes = in->at;
    const char *end = in->end;
    decode_bytes(in, (count * width + 7) / 8);
    if (in->failed) {
        memset(numbers, 0, count * sizeof *numbers);
        return;
    }
    uint64_t mask = (UINT64_C(1) << width) - 1;
    size_t i = 0;
    for (; width <= 8 && i + 8 <= count; i += 8) { /* eight of these lie in one word */
        uint64_t word = load_word(bytes + i / 8 * width, end);
#pragma GCC unroll 8
        for (unsigned j = 0; j < 8; j++, word >>= width)
            numbers[i + j] = (uint64_t)highs[i + j] << width | (word & mask);
    }
    for (size_t bit = i * width; i < count; i++, bit += width)
        numbers[i] =
            (uint64_t)highs[i] << width | (load_word(bytes + bit / 8, end) >> bit % 8 & mask);
}

VECTORIZED void bits_pack_unary(Buffer *out, const uint64_t *numbers, size_t count, unsigned shift)
{
    BitWriter writer = writer_start(out, count * UNARY_LIMIT);
    for (size_t i = 0; i < count; i++) {
        unsigned zeroes = (unsigned)(numbers[i] >> shift);
        writer_put(&writer, UINT64_C(1) << zeroes, zeroes + 1);
    }
    writer_finish(&writer, out);
}

/* For each byte: the zeroes before each of its ones, a byte apiece, and those after the last. */
static uint64_t zeroes_before[256];
static uint8_t zeroes_after[256];

__attribute__((constructor)) static void count_zeroes(void)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        for (unsigned bit = 0, ones = 0; bit < 8; bit++) {
            if (byte >> bit & 1) {
                zeroes_before[byte] |= (uint64_t)zeroes_after[byte] << 8 * ones++;
                zeroes_after[byte] = 0;
            } else {
                zeroes_after[byte]++;
            }
        }
    }
}

typedef struct UnaryReader {
    char *to;
    uint64_t zeroes; /* since the last one */
} UnaryReader;

static inline void unary_take_byte(UnaryReader *reader, uint8_t byte)
{
    store64(reader->to, zeroes_before[byte] + reader->zeroes);
    reader->to += __builtin_popcount(byte);
    reader->zeroes = zeroes_after[byte] + (reader->zeroes & -(uint64_t)!byte);
}

VECTORIZED void bits_unpack_unary(Decoder *in, uint8_t *highs, size_t count)
{
    UnaryReader reader = {(char *)highs, 0};
    const char *stop = reader.to + count;
    const char *at = in->at;
    const char *end = in->end;
    for (; end - at >= 8 && __builtin_popcountll(load64(at)) < stop - reader.to; at += 8) {
        uint64_t word = load64(at);
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            unary_take_byte(&reader, (uint8_t)(word >> 8 * i));
    }
    while (at < end && reader.to < stop)
        unary_take_byte(&reader, (uint8_t)*at++);
    in->at = at;
    if (reader.to < stop) {
        memset(highs, 0, count);
        decoder_fail(in);
    }
}
