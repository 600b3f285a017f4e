#include "fs/text/json.h"

#include "fs/text/hex.h"
#include "fs/text/utf8.h"

static char *escape_byte(char *to, char byte)
{
    static const char named_bytes[] = "\"\\\n\r\t";
    const char *named = memchr(named_bytes, byte, sizeof named_bytes - 1);
    *to++ = '\\';
    if (named) {
        *to++ = "\"\\nrt"[named - named_bytes];
        return to;
    }
    return hex_format(bytes_copy(to, (uint8_t)byte < 0x80 ? SLICE("u00") : SLICE("udc")), byte);
}

static size_t raw_length(Slice text)
{
    if (text.len >= 8 && bytes_are_plain(slice_head(text, 8), '"', '\\'))
        return 8;
    char byte = *text.data;
    if ((uint8_t)byte < 0x80)
        return byte != '"' && byte != '\\' && !byte_is_control(byte);
    return utf8_character_length(text);
}

static char *escape(char *to, Slice text)
{
    while (text.len) {
        size_t len = raw_length(text);
        to = len ? bytes_copy(to, slice_head(text, len)) : escape_byte(to, *text.data);
        text = slice_skip(text, MAX(len, 1));
    }
    return to;
}

void json_append_string(Buffer *out, Slice text)
{
    char *to = buffer_reserve(out, 6 * text.len + 2);
    *to++ = '"';
    to = bytes_are_plain(text, '"', '\\') ? bytes_copy(to, text) : escape(to, text);
    *to++ = '"';
    buffer_commit(out, to);
}
