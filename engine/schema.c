/* The front of the table interface: families and settings. */
#include "engine/base/error.h"
#include "engine/front.h"
#include "engine/layout.h"

#include <glib.h>

#define SPLIT_SIZE_MIN (4 * KIB)

int schema_check_name(const char *what, Slice name, const char *forbidden)
{
    if (!name.len)
        return error_set(EINVAL, "a %s needs a name", what);
    if (name.len > SCHEMA_NAME_MAX)
        return error_set(ENAMETOOLONG, "a %s name is past the limit of %d bytes", what,
                         SCHEMA_NAME_MAX);
    if (!g_utf8_validate_len(name.data, name.len, NULL))
        return error_set(EINVAL, "the %s name %s is not UTF-8", what, QUOTE(name));
    for (size_t i = 0; i < name.len; i++) {
        if (g_ascii_iscntrl(name.data[i]) || strchr(forbidden, name.data[i]))
            return error_set(EINVAL, "the %s name %s may not hold %s", what, QUOTE(name),
                             QUOTE(((Slice){name.data + i, 1})));
    }
    return 0;
}

int table_schema(Table *table, Schema *schema)
{
    *schema = (Schema){0};
    return table->ops->schema(table, schema);
}

const Family *schema_find_family(const Schema *schema, Slice name)
{
    for (size_t i = 0; i < schema->families.count; i++) {
        if (slice_is(name, schema->families.items[i].name))
            return &schema->families.items[i];
    }
    return NULL;
}

void schema_free(Schema *schema)
{
    vector_free(&schema->families);
}

static int check_options(const FamilyOptions *options)
{
    if (!options->versions)
        return error_set(EINVAL, "a family keeps at least one version");
    if (options->min_versions > options->versions)
        return error_set(EINVAL, "min_versions (%u) may not be more than versions (%u)",
                         options->min_versions, options->versions);
    if (options->ttl < 0)
        return error_set(EINVAL, "a TTL may not be negative");
    if (options->compression < COMPRESSION_DEFAULT || options->compression > COMPRESSION_LEVEL_MAX)
        return error_set(EINVAL, "zstd levels go from 1 to %d", COMPRESSION_LEVEL_MAX);
    return 0;
}

static int make_family(Table *table, Slice name, const FamilyOptions *options, Family *family)
{
    int result = store_check_writable(table->store);
    if (result == 0)
        result = schema_check_name("family", name, ":/,");
    if (result == 0)
        result = check_options(options);
    if (result < 0)
        return result;
    *family = (Family){.options = *options};
    bytes_copy(family->name, name);
    return 0;
}

int table_add_family(Table *table, Slice name, const FamilyOptions *options)
{
    Family family;
    int result = make_family(table, name, options, &family);
    return result < 0 ? result : table_changed(table, table->ops->add_family(table, &family));
}

int table_alter_family(Table *table, Slice name, const FamilyOptions *options)
{
    Family family;
    int result = make_family(table, name, options, &family);
    return result < 0 ? result : table_changed(table, table->ops->alter_family(table, &family));
}

int table_drop_family(Table *table, Slice name)
{
    int result = store_check_writable(table->store);
    return result < 0 ? result : table_changed(table, table->ops->drop_family(table, name));
}

static int check_empty(Table *table)
{
    Scanner *scanner = NULL;
    Cell cell;
    int result = table_scan(table, &(Scan){.keys_only = true, .limit = 1}, &scanner);
    if (result == 0)
        result = scanner_next(scanner, &cell);
    scanner_close(scanner);
    if (result > 0)
        return error_set(ENOTEMPTY, "the key layout is set while a table is empty; "
                                    "copy the rows to a new table that has it");
    return result;
}

/* Salt spreads writes only if its buckets lie in different regions. */
static int split_at_buckets(Table *table, KeyLayout layout)
{
    char prefixes[LAYOUT_BUCKETS_MAX][LAYOUT_SALT_LEN];
    Slice keys[LAYOUT_BUCKETS_MAX];
    for (uint32_t bucket = 1; bucket < layout.buckets; bucket++) {
        layout_salt(layout, bucket, prefixes[bucket]);
        keys[bucket - 1] = (Slice){prefixes[bucket], LAYOUT_SALT_LEN};
    }
    int result = table->ops->split(table, keys, layout.buckets - 1);
    return result == -ENOTSUP ? 0 : result;
}

int table_set_layout(Table *table, KeyLayout layout)
{
    if (layout.kind != LAYOUT_SALT)
        layout.buckets = 0;
    else if (!layout_is_valid(layout))
        return error_set(EINVAL, "salt takes from 1 to %d buckets", LAYOUT_BUCKETS_MAX);
    int result = store_check_writable(table->store);
    if (result < 0)
        return result;

    pthread_rwlock_wrlock(&table->gate);
    KeyLayout old = table->layout;
    if (old.kind != layout.kind || old.buckets != layout.buckets) {
        result = check_empty(table);
        if (result == 0)
            result = table_changed(table, table->ops->set_layout(table, layout));
        if (result == 0)
            table->layout = layout;
        if (result == 0 && layout.buckets > 1)
            result = split_at_buckets(table, layout);
    }
    pthread_rwlock_unlock(&table->gate);
    return result;
}

int table_set_split_size(Table *table, uint64_t bytes)
{
    if (bytes < SPLIT_SIZE_MIN)
        return error_set(EINVAL, "split_size is at least 4K");
    int result = store_check_writable(table->store);
    return result < 0 ? result : table_changed(table, table->ops->set_split_size(table, bytes));
}
