/*
 * An escape has a depth: %2F is 0, %252F is 1, %25252F is 2, and the byte itself is -1. Encoding
 * makes every escape one deeper and decoding one shallower, so each undoes the other. What no
 * encoding would produce, such as %41, %2f, or %C3%A9 (a valid character), is not an escape at any
 * depth, and stays as it is.
 */
#include "fs/text/name.h"

#include "engine/base/error.h"
#include "fs/text/hex.h"
#include "fs/text/utf8.h"

#include <inttypes.h>
#include <xxhash.h>

enum { HASH_DIGITS = 32, SHORTENED_START_MAX = NAME_BYTES_MAX - HASH_DIGITS - 2 };

/* "%", then "25" `depth` times, then a tail. */
typedef struct Escape {
    size_t depth;
    size_t len; /* with the tail */
    char byte;
} Escape;

/* What follows the "%" and its "25"s, at the start of `text`. */
static Slice escape_tail(Slice text, size_t *depth)
{
    text = slice_skip(text, 1);
    for (*depth = 0; slice_starts_with(text, SLICE("25")); ++*depth)
        text = slice_skip(text, 2);
    return text;
}

static bool read_hex_escape(Slice text, Escape *escape)
{
    if (!text.len || text.data[0] != '%')
        return false;
    Slice tail = escape_tail(text, &escape->depth);
    int byte = tail.len >= 2 ? hex_parse(tail.data) : -1;
    if (byte < 0 || g_ascii_islower(tail.data[0]) || g_ascii_islower(tail.data[1]))
        return false;
    escape->byte = (char)byte;
    escape->len = 3 + 2 * escape->depth;
    return true;
}

/* The length of the escapes at the start of `text` that spell one valid character, or 0. */
static size_t spelled_character_length(Slice text, const Escape *first)
{
    char bytes[4];
    size_t count = 0;
    Escape next;
    while (count < sizeof bytes && read_hex_escape(slice_skip(text, count * first->len), &next) &&
           next.depth == first->depth)
        bytes[count++] = next.byte;
    return utf8_character_length((Slice){bytes, count}) * first->len;
}

static bool is_dot_name(Slice text)
{
    Escape dot;
    if (!read_hex_escape(text, &dot) || dot.byte != '.')
        return false;
    Slice rest = slice_skip(text, dot.len);
    return !rest.len || slice_equal(rest, slice_head(text, dot.len));
}

static bool is_hash_tail(Slice tail)
{
    if (tail.len != 1 + HASH_DIGITS || tail.data[0] != '~')
        return false;
    for (size_t i = 1; i < tail.len; i++) {
        if (!g_ascii_isxdigit(tail.data[i]))
            return false;
    }
    return true;
}

/*
 * At the '%' that is `at` bytes into `whole`: whether an escape starts there. Either way, sets
 * `escape->len` to how much to move on. The marks "%-" and "%~HASH" have those as their byte.
 */
static bool read_escape(Slice whole, size_t at, Escape *escape)
{
    Slice text = slice_skip(whole, at);
    Slice tail = escape_tail(text, &escape->depth);
    if ((at == 0 && slice_is(tail, "-")) || is_hash_tail(tail)) {
        escape->byte = tail.data[0];
        escape->len = text.len;
        return true;
    }
    escape->len = 1;
    if (!read_hex_escape(text, escape))
        return false;
    if (escape->byte == '.')
        return is_dot_name(whole);
    if ((uint8_t)escape->byte < 0x80)
        return escape->byte == '/' || byte_is_control(escape->byte);
    size_t spelled = spelled_character_length(text, escape);
    escape->len = MAX(escape->len, spelled);
    return !spelled;
}

static void append_escape(Buffer *out, char byte)
{
    buffer_append_byte(out, '%');
    buffer_commit(out, hex_format(buffer_reserve(out, 2), byte));
}

/* The length of the character at the start of `text`, or 0 if a name cannot hold it raw. */
static size_t raw_length(Slice text)
{
    return *text.data == '/' || byte_is_control(*text.data) ? 0 : utf8_character_length(text);
}

/* Encodes the character or escape at `at`, and returns its length in the key. */
static size_t encode_piece(Slice key, size_t at, Buffer *name)
{
    Slice rest = slice_skip(key, at);
    size_t len = raw_length(rest);
    if (!len) {
        append_escape(name, *rest.data);
        return 1;
    }
    Escape escape = {.len = len};
    size_t skipped = 0;
    if (*rest.data == '%' && read_escape(key, at, &escape)) {
        buffer_append(name, SLICE("%25"));
        skipped = 1;
    }
    buffer_append(name, slice_skip(slice_head(rest, escape.len), skipped));
    return escape.len;
}

static NameKind encode_in_pieces(Slice key, Buffer *name)
{
    size_t start = name->len;
    size_t cut = start;
    for (size_t at = 0; at < key.len;) {
        at += encode_piece(key, at, name);
        if (name->len - start <= SHORTENED_START_MAX)
            cut = name->len;
        if (name->len - start > NAME_BYTES_MAX) {
            XXH128_hash_t hash = XXH3_128bits(key.data, key.len);
            name->len = cut;
            buffer_printf(name, "%%~%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
            return NAME_SHORTENED;
        }
    }
    return NAME_WHOLE;
}

NameKind name_encode(Slice key, Buffer *name)
{
    if (key.len <= 2 && slice_starts_with(SLICE(".."), key))
        buffer_append(name, key.len ? slice_head(SLICE("%2E%2E"), 3 * key.len) : SLICE("%-"));
    else if (key.len <= NAME_BYTES_MAX && bytes_are_plain(key, '%', '/'))
        buffer_append(name, key);
    else
        return encode_in_pieces(key, name);
    return NAME_WHOLE;
}

int name_decode(Slice name, Buffer *key)
{
    buffer_reserve(key, name.len);
    if (bytes_are_plain(name, '%', '/')) {
        buffer_append(key, name);
        return NAME_WHOLE;
    }
    for (size_t at = 0; at < name.len;) {
        Slice rest = slice_skip(name, at);
        Escape escape = {.len = raw_length(rest)};
        if (!escape.len)
            return error_set(EINVAL,
                             "the name %s has a raw control byte or is not UTF-8; write "
                             "that byte as %%%02X",
                             QUOTE(name), (uint8_t)*rest.data);
        if (*rest.data != '%' || !read_escape(name, at, &escape)) {
            buffer_append(key, slice_head(rest, escape.len));
        } else if (escape.depth) {
            buffer_append_byte(key, '%');
            buffer_append(key, slice_skip(slice_head(rest, escape.len), 3));
        } else if (escape.byte == '~') {
            return NAME_SHORTENED;
        } else if (escape.byte != '-') {
            buffer_append_byte(key, escape.byte);
        }
        at += escape.len;
    }
    return NAME_WHOLE;
}

void percent_encode(Slice text, Buffer *out)
{
    while (text.len) {
        size_t len = strchr("%, ", *text.data) ? 0 : raw_length(text);
        if (len)
            buffer_append(out, slice_head(text, len));
        else
            append_escape(out, *text.data);
        text = slice_skip(text, MAX(len, 1));
    }
}

void percent_decode(Slice text, Buffer *out)
{
    char *to = buffer_reserve(out, text.len);
    for (size_t at = 0; at < text.len; at++) {
        int byte = text.data[at] == '%' && at + 2 < text.len ? hex_parse(text.data + at + 1) : -1;
        *to++ = byte < 0 ? text.data[at] : (char)byte;
        at += byte < 0 ? 0 : 2;
    }
    buffer_commit(out, to);
}
