/* Telling text from other bytes, quickly where it is ASCII. */
#pragma once

#include "fs/text/block.h"

#define UTF8_BOM SLICE("\xEF\xBB\xBF")

/* The length of the valid character that `bytes` starts with, or 0. NUL is not one. */
size_t utf8_character_length(Slice bytes);

/* How many leading bytes are valid UTF-8 without NUL. */
size_t utf8_valid_length(Slice bytes);

size_t count_newlines(Slice bytes);

static inline bool byte_is_control(char byte)
{
    return (uint8_t)byte < 0x20 || byte == 0x7f;
}

/* Whether any of a word's bytes is `a`, `b`, or anything but printable ASCII. */
static inline bool word_is_special(uint64_t word, char a, char b)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t marks = (word + ones) | (word - ones * 0x20) | ((word ^ (ones * (uint8_t)a)) - ones) |
                     ((word ^ (ones * (uint8_t)b)) - ones);
    return marks & (ones * 0x80);
}

HOT_INLINE bool block_is_special(const char *bytes, char a, char b)
{
    ByteBlock block = block_load((Slice){bytes, BLOCK_BYTES});
    return block_mask((block < ' ') | (block == 0x7f) | (block == (signed char)a) |
                      (block == (signed char)b));
}

/* Whether the bytes are all printable ASCII other than `a` and `b`: the usual case, in which an
 * output format can copy them as they are. */
HOT_INLINE bool bytes_are_plain(Slice bytes, char a, char b)
{
    if (bytes.len >= BLOCK_BYTES) {
        for (size_t at = 0; at + BLOCK_BYTES < bytes.len; at += BLOCK_BYTES) {
            if (block_is_special(bytes.data + at, a, b))
                return false;
        }
        return !block_is_special(bytes.data + bytes.len - BLOCK_BYTES, a, b);
    }
    uint64_t word = 0x4141414141414141;
    if (bytes.len >= 8) {
        memcpy(&word, bytes.data, 8);
        if (word_is_special(word, a, b))
            return false;
        memcpy(&word, bytes.data + bytes.len - 8, 8);
    } else if (bytes.len >= 4) {
        uint32_t halves[2];
        memcpy(&halves[0], bytes.data, 4);
        memcpy(&halves[1], bytes.data + bytes.len - 4, 4);
        word = (uint64_t)halves[0] << 32 | halves[1];
    } else if (bytes.len) {
        word = word << 24 | (uint64_t)(uint8_t)bytes.data[0] << 16 |
               (uint64_t)(uint8_t)bytes.data[bytes.len / 2] << 8 |
               (uint8_t)bytes.data[bytes.len - 1];
    }
    return !word_is_special(word, a, b);
}
