#include "fs/text/json_object.h"

#include "engine/base/error.h"

#include <yajl/yajl_parse.h>

/* Each callback returns whether to go on. */

static int set_value(JsonReader *reader, Slice value)
{
    if (reader->depth == 1)
        reader->members.items[reader->members.count - 1].value = value;
    return reader->depth > 0;
}

/* yajl writes \udc80 to \udcff as the three bytes ED B2|B3 XX, which valid UTF-8 never has. */
static Slice keep_string(JsonReader *reader, const unsigned char *text, size_t len)
{
    if ((uintptr_t)text - (uintptr_t)reader->line.data < reader->line.len)
        return (Slice){(const char *)text, len};
    char *begin = arena_alloc(&reader->strings, len);
    char *to = begin;
    for (size_t i = 0; i < len; i++) {
        bool is_byte = text[i] == 0xED && i + 2 < len && (text[i + 1] | 1) == 0xB3;
        *to++ = (char)(is_byte ? text[i + 1] << 6 | (text[i + 2] & 0x3f) : text[i]);
        i += is_byte ? 2 : 0;
    }
    return slice_between(begin, to);
}

static int on_null(void *reader)
{
    return set_value(reader, SLICE_EMPTY);
}

static int on_boolean(void *reader, int value)
{
    return set_value(reader, value ? SLICE("true") : SLICE("false"));
}

static int on_string(void *reader, const unsigned char *text, size_t len)
{
    return set_value(reader, keep_string(reader, text, len));
}

static int on_number(void *reader, const char *text, size_t len)
{
    return on_string(reader, (const unsigned char *)text, len);
}

static int on_name(void *context, const unsigned char *text, size_t len)
{
    JsonReader *reader = context;
    if (reader->depth == 1)
        vector_push(&reader->members, (JsonMember){.name = keep_string(reader, text, len)});
    return true;
}

static int on_array(void *context)
{
    JsonReader *reader = context;
    if (reader->depth == 1)
        reader->nested_start = yajl_get_bytes_consumed(reader->parser) - 1;
    return reader->depth++ > 0;
}

static int on_object(void *context)
{
    JsonReader *reader = context;
    return on_array(reader) || !reader->object_end;
}

static int on_end(void *context)
{
    JsonReader *reader = context;
    Slice so_far = slice_head(reader->line, yajl_get_bytes_consumed(reader->parser));
    if (--reader->depth == 0)
        reader->object_end = so_far.len;
    return reader->depth != 1 || set_value(reader, slice_skip(so_far, reader->nested_start));
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_name,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

static int refuse(JsonReader *reader, yajl_status status)
{
    if (status == yajl_status_error) {
        unsigned char *cause = yajl_get_error(reader->parser, 0, NULL, 0);
        const char *text = (const char *)cause;
        error_describe("it is not JSON, at byte %zu (%.*s)",
                       yajl_get_bytes_consumed(reader->parser), (int)strcspn(text, "\n"), text);
        yajl_free_error(reader->parser, cause);
    } else {
        error_describe("each line must be one whole JSON object; `jq -c` writes that, and "
                       "`jq -c '.[]'` takes an array apart");
    }
    yajl_free(reader->parser);
    reader->parser = NULL;
    return -EINVAL;
}

int json_read_object(JsonReader *reader, Slice line)
{
    if (!reader->parser) {
        reader->parser = yajl_alloc(&callbacks, NULL, reader);
        yajl_config(reader->parser, yajl_allow_multiple_values, 1);
        yajl_config(reader->parser, yajl_dont_validate_strings, 1);
    }
    reader->members.count = 0;
    reader->line = line;
    reader->depth = 0;
    reader->object_end = 0;
    arena_reset(&reader->strings);
    yajl_status status = yajl_parse(reader->parser, (const unsigned char *)line.data, line.len);
    /* A number or a word after the object would wait in the parser for the next line. */
    bool whole = reader->object_end && reader->object_end == line.len;
    return status == yajl_status_ok && whole ? 0 : refuse(reader, status);
}

void json_reader_free(JsonReader *reader)
{
    if (reader->parser)
        yajl_free(reader->parser);
    vector_free(&reader->members);
    arena_free(&reader->strings);
}
