/* A table's own settings: key_layout and split_size. */
#include "fs/tables/table_directory.h"
#include "fs/tables/table_files.h"
#include "fs/text/number.h"

static const char *const layout_names[] = {
    [LAYOUT_PLAIN] = "plain",
    [LAYOUT_SALT] = "salt",
    [LAYOUT_HASH] = "hash",
    [LAYOUT_REVERSE] = "reverse",
};

static int render_layout(Node *file, Buffer *out)
{
    Schema schema;
    int result = table_schema(table_of(file), &schema);
    buffer_append(out, slice_of(layout_names[schema.layout.kind]));
    if (schema.layout.kind == LAYOUT_SALT)
        buffer_printf(out, ":%u", schema.layout.buckets);
    buffer_append_byte(out, '\n');
    schema_free(&schema);
    return result;
}

static int set_layout(Node *file, Slice value)
{
    Slice count = value;
    Slice name;
    bool has_count = slice_cut(&count, ':', &name);
    for (size_t kind = 0; kind < COUNT_OF(layout_names); kind++) {
        uint64_t buckets = 0;
        if (slice_is(name, layout_names[kind]) && has_count == (kind == LAYOUT_SALT) &&
            (!has_count || unsigned_parse(count, &buckets)))
            return table_set_layout(
                table_of(file), (KeyLayout){(LayoutKind)kind, (uint32_t)MIN(buckets, UINT32_MAX)});
    }
    return error_set(EINVAL, "%s is not a key layout; use plain, salt:N, hash or reverse",
                     QUOTE(value));
}

static int render_split_size(Node *file, Buffer *out)
{
    Schema schema;
    int result = table_schema(table_of(file), &schema);
    size_format(out, schema.split_size);
    buffer_append_byte(out, '\n');
    schema_free(&schema);
    return result;
}

static int set_split_size(Node *file, Slice value)
{
    uint64_t bytes;
    int result = size_parse(value, &bytes);
    return result < 0 ? result : table_set_split_size(table_of(file), bytes);
}

const TextFile key_layout_file = SETTING_FILE(render_layout, set_layout);
const TextFile split_size_file = SETTING_FILE(render_split_size, set_split_size);
