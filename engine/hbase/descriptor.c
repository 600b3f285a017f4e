#include "engine/hbase/descriptor.h"

#include "engine/base/error.h"
#include "engine/base/references.h"
#include "engine/hbase/marks.h"
#include "engine/hbase/rpc.h"

#include <glib.h>

/* The fields of a TTableDescriptor, then of a TColumnFamilyDescriptor. */
enum { TABLE_FAMILIES = 2, TABLE_ATTRIBUTES = 3 };
enum {
    FAMILY_NAME = 1,
    FAMILY_ATTRIBUTES = 2,
    FAMILY_CONFIGURATION = 3,
    FAMILY_COMPRESSION = 6,
    FAMILY_VERSIONS = 10,
    FAMILY_MIN_VERSIONS = 11,
    FAMILY_TTL = 13,
};

enum { HBASE_UNCOMPRESSED = 2, HBASE_ZSTD = 6, HBASE_FOREVER = INT32_MAX };

#define HBASE_SPLIT_SIZE_DEFAULT (10 * GIB)
#define NEW_VERSIONS SLICE("NEW_VERSION_BEHAVIOR")
#define ZSTD_LEVEL SLICE("hbase.io.compress.zstd.level")

static const char *const layout_names[] = {[LAYOUT_PLAIN] = "plain",
                                           [LAYOUT_SALT] = "salt",
                                           [LAYOUT_HASH] = "hash",
                                           [LAYOUT_REVERSE] = "reverse"};

/* Empty if it is not there. */
static Slice map_find(Slice map, Slice wanted)
{
    Decoder in = decoder_of(map);
    for (size_t left = thrift_map(&in); left; left--) {
        Slice key = thrift_bytes(&in);
        Slice value = thrift_bytes(&in);
        if (slice_equal(key, wanted))
            return value;
    }
    return SLICE_EMPTY;
}

/* Appends `map` as a field, with `key` set, or left out if `value` is empty. */
static void map_encode_with(Slice map, uint8_t id, Slice key, Slice value, Buffer *out)
{
    ThriftList pairs = thrift_begin_map(out, id);
    Decoder in = decoder_of(map);
    for (size_t left = thrift_map(&in); left; left--) {
        Slice old_key = thrift_bytes(&in);
        Slice old_value = thrift_bytes(&in);
        if (!slice_equal(old_key, key))
            thrift_put_pair(&pairs, old_key, old_value);
    }
    if (value.len)
        thrift_put_pair(&pairs, key, value);
}

/* 0 unless it is a number from 1 to `most`. */
static uint64_t number_of(Slice text, uint64_t most)
{
    g_autofree char *copy = g_strdup_printf("%.*s", SLICE_ARGS(text));
    guint64 number = 0;
    return g_ascii_string_to_unsigned(copy, 10, 1, most, &number, NULL) ? number : 0;
}

static Slice decode_family(Decoder *in, FamilyOptions *options, FamilyDetail *detail)
{
    Slice name = SLICE_EMPTY;
    for (ThriftField field; (field = thrift_field(in));) {
        switch (field) {
        case THRIFT_FIELD(FAMILY_NAME, THRIFT_BYTES):
            name = thrift_bytes(in);
            break;
        case THRIFT_FIELD(FAMILY_ATTRIBUTES, THRIFT_MAP):
            detail->attributes = thrift_skip(in, field);
            break;
        case THRIFT_FIELD(FAMILY_CONFIGURATION, THRIFT_MAP):
            detail->configuration = thrift_skip(in, field);
            break;
        case THRIFT_FIELD(FAMILY_COMPRESSION, THRIFT_I32):
            if (thrift_word(in) != HBASE_UNCOMPRESSED)
                options->compression = COMPRESSION_DEFAULT;
            break;
        case THRIFT_FIELD(FAMILY_VERSIONS, THRIFT_I32):
            options->versions = thrift_word(in);
            break;
        case THRIFT_FIELD(FAMILY_MIN_VERSIONS, THRIFT_I32):
            options->min_versions = thrift_word(in);
            break;
        case THRIFT_FIELD(FAMILY_TTL, THRIFT_I32):
            options->ttl = thrift_word(in) * SECOND;
            break;
        default:
            thrift_skip(in, field);
        }
    }
    if (options->ttl >= HBASE_FOREVER * SECOND)
        options->ttl = TTL_FOREVER;
    if (options->versions >= INT32_MAX)
        options->versions = VERSIONS_ALL;
    uint64_t level = number_of(map_find(detail->configuration, ZSTD_LEVEL), COMPRESSION_LEVEL_MAX);
    if (options->compression && level)
        options->compression = (int)level;
    Slice flag = map_find(detail->attributes, NEW_VERSIONS);
    detail->new_versions = flag.len == 4 && !g_ascii_strncasecmp(flag.data, "true", 4);
    return name;
}

/* They come in name order. */
static void decode_families(Decoder *in, Descriptor *descriptor)
{
    for (size_t left = thrift_list(in, THRIFT_STRUCT); left && !in->failed; left--) {
        Family family = {.options.versions = 1};
        FamilyDetail detail = {0};
        Slice name = decode_family(in, &family.options, &detail);
        if (slice_equal(name, MARKS_FAMILY)) {
            descriptor->has_marks = true;
        } else if (name.len && name.len <= SCHEMA_NAME_MAX) {
            bytes_copy(family.name, name);
            vector_push(&descriptor->schema.families, family);
            vector_push(&descriptor->details, detail);
        }
    }
}

void layout_attribute(KeyLayout layout, Buffer *out)
{
    buffer_printf(out, "%s", layout_names[layout.kind]);
    if (layout.kind == LAYOUT_SALT)
        buffer_printf(out, ":%u", layout.buckets);
}

static int parse_layout(Slice text, KeyLayout *layout)
{
    Slice buckets = text;
    Slice name;
    slice_cut(&buckets, ':', &name);
    for (size_t kind = 0; kind < COUNT_OF(layout_names); kind++) {
        *layout = (KeyLayout){(LayoutKind)kind, (uint32_t)number_of(buckets, 256)};
        if ((!text.len || slice_is(name, layout_names[kind])) &&
            (kind == LAYOUT_SALT) == (layout->buckets > 0))
            return 0;
    }
    return error_set(ENOTSUP, "the table's key layout, %s, is unknown", QUOTE(text));
}

static int read_attributes(Descriptor *descriptor)
{
    Schema *schema = &descriptor->schema;
    Slice attributes = descriptor->attributes;
    uint64_t split_size = number_of(map_find(attributes, SLICE(ATTRIBUTE_SPLIT_SIZE)), INT64_MAX);
    schema->split_size = split_size ? split_size : HBASE_SPLIT_SIZE_DEFAULT;

    Slice format = map_find(attributes, SLICE(ATTRIBUTE_FORMAT));
    schema->foreign = !format.len;
    if (!schema->foreign && !slice_is(format, DESCRIPTOR_FORMAT))
        return error_set(ENOTSUP, "the table has format %s, and this cellfs reads format %s",
                         QUOTE(format), DESCRIPTOR_FORMAT);
    return parse_layout(map_find(attributes, SLICE(ATTRIBUTE_LAYOUT)), &schema->layout);
}

int descriptor_decode(Decoder *in, Descriptor **descriptor)
{
    Descriptor *made = NEW(Descriptor);
    made->references = 1;
    made->encoded = buffer_of(thrift_skip(in, THRIFT_FIELD(0, THRIFT_STRUCT)));
    Decoder own = decoder_of(buffer_slice(&made->encoded));
    for (ThriftField field; (field = thrift_field(&own));) {
        if (field == THRIFT_FIELD(TABLE_FAMILIES, THRIFT_LIST))
            decode_families(&own, made);
        else if (field == THRIFT_FIELD(TABLE_ATTRIBUTES, THRIFT_MAP))
            made->attributes = thrift_skip(&own, field);
        else
            thrift_skip(&own, field);
    }
    int result = rpc_check_decoded(&own);
    if (result == 0)
        result = read_attributes(made);
    if (result < 0)
        descriptor_release(made);
    else
        *descriptor = made;
    return result;
}

Descriptor *descriptor_retain(Descriptor *descriptor)
{
    reference_take(&descriptor->references);
    return descriptor;
}

void descriptor_release(Descriptor *descriptor)
{
    if (!descriptor || !reference_drop(&descriptor->references))
        return;
    schema_free(&descriptor->schema);
    vector_free(&descriptor->details);
    buffer_free(&descriptor->encoded);
    free(descriptor);
}

static const FamilyDetail *detail_of(const Descriptor *descriptor, const Family *family)
{
    return &descriptor->details.items[family - descriptor->schema.families.items];
}

bool descriptor_has_new_versions(const Descriptor *descriptor, Slice family)
{
    return detail_of(descriptor, schema_find_family(&descriptor->schema, family))->new_versions;
}

void descriptor_encode_with(const Descriptor *descriptor, Slice key, Slice value, Buffer *out)
{
    Decoder in = decoder_of(buffer_slice(&descriptor->encoded));
    const char *begin = in.at;
    for (ThriftField field; (field = thrift_field(&in)); begin = in.at) {
        thrift_skip(&in, field);
        if (field != THRIFT_FIELD(TABLE_ATTRIBUTES, THRIFT_MAP))
            buffer_append(out, slice_between(begin, in.at));
    }
    map_encode_with(descriptor->attributes, TABLE_ATTRIBUTES, key, value, out);
}

static int encode_family(const char *name, const FamilyOptions *options, Buffer *out)
{
    if (options->ttl % SECOND || options->ttl >= HBASE_FOREVER * SECOND)
        return error_set(ENOTSUP, "HBase takes a TTL of whole seconds, up to 68 years");
    thrift_put_bytes(out, FAMILY_NAME, slice_of(name));
    thrift_put_i32(out, FAMILY_VERSIONS, MIN(options->versions, (uint32_t)INT32_MAX));
    thrift_put_i32(out, FAMILY_MIN_VERSIONS, MIN(options->min_versions, (uint32_t)INT32_MAX));
    thrift_put_i32(out, FAMILY_TTL,
                   options->ttl ? (uint32_t)(options->ttl / SECOND) : HBASE_FOREVER);
    return 0;
}

/* It starts uncompressed, since a cluster need not have zstd. */
int family_encode_new(const Family *family, Buffer *out)
{
    map_encode_with(SLICE_EMPTY, FAMILY_ATTRIBUTES, NEW_VERSIONS, SLICE("true"), out);
    return encode_family(family->name, &family->options, out);
}

void family_encode_marks(Buffer *out)
{
    Family marks = {.options.versions = MARK_VERSIONS};
    bytes_copy(marks.name, MARKS_FAMILY);
    family_encode_new(&marks, out);
}

int family_encode_altered(const Descriptor *descriptor, const Family *old,
                          const FamilyOptions *options, Buffer *out)
{
    const FamilyDetail *detail = detail_of(descriptor, old);
    int compression = options->compression;
    g_autofree char *level = compression > 0 ? g_strdup_printf("%d", compression) : g_strdup("");
    map_encode_with(detail->attributes, FAMILY_ATTRIBUTES, SLICE_EMPTY, SLICE_EMPTY, out);
    map_encode_with(detail->configuration, FAMILY_CONFIGURATION, ZSTD_LEVEL, slice_of(level), out);
    if (compression != old->options.compression)
        thrift_put_i32(out, FAMILY_COMPRESSION, compression ? HBASE_ZSTD : HBASE_UNCOMPRESSED);
    return encode_family(old->name, options, out);
}
