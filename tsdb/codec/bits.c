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

VECTORIZED void bits_unpack_below(Decoder *in, uint64_t *numbers, size_t count, unsigned width)
{
    if (width > WORD_BITS) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = numbers[i] << (width - 1) << 1 | decode64(in);
        return;
    }
    const char *bytes = decode_bytes(in, (count * width + 7) / 8).data;
    if (!width || in->failed)
        return;
    uint64_t mask = (UINT64_C(1) << width) - 1;
    size_t len = (size_t)(in->end - bytes);
    size_t safe_bits =
        len < 8 ? 0 : (len - 7) * 8; /* a word can be loaded at any bit before this */
    size_t i = 0;
    size_t bit = 0;
    for (; i < count && bit < safe_bits; i++, bit += width)
        numbers[i] = numbers[i] << width | (load64(bytes + bit / 8) >> bit % 8 & mask);
    for (uint64_t rest = load_word(bytes + bit / 8, in->end) >> bit % 8; i < count;
         i++, rest >>= width)
        numbers[i] = numbers[i] << width | (rest & mask);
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

VECTORIZED void bits_unpack_unary(Decoder *in, uint64_t *numbers, size_t count)
{
    const char *bytes = in->at;
    size_t len = decoder_left(in);
    size_t done = 0;
    uint64_t next_bit = 0;
    for (size_t offset = 0; done < count && offset < len; offset += 8) {
        uint64_t word = load_word(bytes + offset, bytes + len);
        size_t stop = MIN(count, done + (size_t)__builtin_popcountll(word));
        for (; done < stop; word &= word - 1) {
            uint64_t one = offset * 8 + (unsigned)__builtin_ctzll(word);
            numbers[done++] = one - next_bit;
            next_bit = one + 1;
        }
    }
    decode_bytes(in, (next_bit + 7) / 8);
    if (done < count) {
        memset(numbers + done, 0, (count - done) * sizeof *numbers);
        decoder_fail(in);
    }
}
