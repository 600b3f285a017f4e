#include "fs/text/tsv.h"

#include "fs/text/block.h"
#include "fs/text/hex.h"

static const char escaped_bytes[] = "\t\n\r\\";
static const char escape_letters[] = "tnr\\";

/* How many leading bytes can stand as they are. A byte-order mark cannot: input drops it. */
static size_t raw_length(Slice text)
{
    char byte = *text.data;
    if ((uint8_t)byte < 0x80)
        return byte != '\\' && !byte_is_control(byte);
    return slice_starts_with(text, UTF8_BOM) ? 0 : utf8_character_length(text);
}

char *tsv_escape_slowly(char *to, Slice field)
{
    while (field.len) {
        bool plain_word = field.len >= 8 && bytes_are_plain(slice_head(field, 8), '\\', '\\');
        size_t len = plain_word ? 8 : raw_length(field);
        if (len) {
            to = bytes_copy(to, slice_head(field, len));
        } else {
            const char *named = memchr(escaped_bytes, *field.data, sizeof escaped_bytes - 1);
            *to++ = '\\';
            *to++ = named ? escape_letters[named - escaped_bytes] : 'x';
            if (!named)
                to = hex_format(to, *field.data);
        }
        field = slice_skip(field, MAX(len, 1));
    }
    return to;
}

/* Writes the byte that a backslash before `rest` stands for. Returns how much of `rest` it took. */
static size_t unescape_one(char *to, Slice rest)
{
    const char *named =
        rest.len ? memchr(escape_letters, *rest.data, sizeof escape_letters - 1) : NULL;
    if (named) {
        *to = escaped_bytes[named - escape_letters];
        return 1;
    }
    int byte = rest.len >= 3 && *rest.data == 'x' ? hex_parse(rest.data + 1) : -1;
    *to = byte < 0 ? '\\' : (char)byte;
    return byte < 0 ? 0 : 3;
}

char *tsv_unescape(char *to, Slice field)
{
    for (;;) {
        Slice plain;
        bool escaped = slice_cut(&field, '\\', &plain);
        to = bytes_copy(to, plain);
        if (!escaped)
            return to;
        field = slice_skip(field, unescape_one(to++, field));
    }
}

static void unescape_fields(TsvReader *reader, size_t line_len)
{
    char *to = buffer_reserve(&reader->unescaped, line_len);
    for (size_t i = 0; i < reader->fields.count; i++) {
        char *begin = to;
        to = tsv_unescape(to, reader->fields.items[i]);
        reader->fields.items[i] = slice_between(begin, to);
    }
}

void tsv_read(TsvReader *reader, Slice input, size_t *used)
{
    const char *field = input.data;
    bool escaped = false;
    reader->fields.count = 0;
    for (size_t at = 0;; at += BLOCK_BYTES) {
        ByteBlock block = block_load(slice_skip(input, at));
        for (unsigned marks = block_mask((block == '\t') | (block == '\n') | (block == '\\'));
             marks; marks &= marks - 1) {
            const char *mark = input.data + at + __builtin_ctz(marks);
            if (*mark == '\n') {
                vector_push(&reader->fields,
                            slice_between(field, mark - (mark > field && mark[-1] == '\r')));
                *used = (size_t)(mark + 1 - input.data);
                if (escaped)
                    unescape_fields(reader, *used);
                return;
            }
            escaped |= *mark == '\\';
            if (*mark == '\t' && reader->fields.count + 1 < TSV_FIELD_MAX) {
                vector_push(&reader->fields, slice_between(field, mark));
                field = mark + 1;
            }
        }
    }
}

void tsv_reader_free(TsvReader *reader)
{
    vector_free(&reader->fields);
    buffer_free(&reader->unescaped);
}
