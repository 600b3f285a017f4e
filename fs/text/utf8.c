#include "fs/text/utf8.h"

#include "fs/text/block.h"

#include <glib.h>

static inline ByteBlock load16(const char *from)
{
    return block_load((Slice){from, BLOCK_BYTES});
}

size_t utf8_character_length(Slice bytes)
{
    gunichar character = g_utf8_get_char_validated(bytes.data, (gssize)bytes.len);
    return character && g_unichar_validate(character) ? (size_t)g_utf8_skip[(uint8_t)*bytes.data]
                                                      : 0;
}

/* Skips whole blocks of 64 ASCII bytes. */
static size_t skip_ascii(Slice bytes)
{
    size_t at = 0;
    for (; at + 64 <= bytes.len; at += 64) {
        const char *block = bytes.data + at;
        ByteBlock ascii = (load16(block) > 0) & (load16(block + 16) > 0) &
                          (load16(block + 32) > 0) & (load16(block + 48) > 0);
        if (block_mask(ascii) != 0xffff)
            break;
    }
    return at;
}

size_t utf8_valid_length(Slice bytes)
{
    size_t ascii = skip_ascii(bytes);
    if (ascii == bytes.len)
        return ascii;
    const char *end;
    g_utf8_validate_len(bytes.data + ascii, bytes.len - ascii, &end);
    return (size_t)(end - bytes.data);
}

size_t count_newlines(Slice bytes)
{
    enum { STRETCH = 16 * 64 }; /* too short for a lane's count to overflow */
    size_t count = 0;
    size_t at = 0;
    for (; at + STRETCH <= bytes.len; at += STRETCH) {
        ByteBlock lanes = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < STRETCH; i += 16)
            lanes -= load16(bytes.data + at + i) == '\n';
        for (size_t i = 0; i < 16; i++)
            count += (size_t)lanes[i];
    }
    for (; at < bytes.len; at++)
        count += bytes.data[at] == '\n';
    return count;
}
