#include "fs/tables/families.h"

#include "fs/tables/probe.h"
#include "fs/tables/table_files.h"
#include "fs/text/number.h"
#include "fs/text/times.h"
#include "fs/text/words.h"

int family_find(const Schema *schema, Slice name, const Family **family)
{
    *family = schema_find_family(schema, name);
    if (*family)
        return 0;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < schema->families.count; i++)
        suggestion_offer(&suggestion, schema->families.items[i].name);
    return error_set(ENOENT, "there is no family %s%s", QUOTE(name),
                     *suggestion.text ? suggestion.text : "; declare it with mkdir in families/");
}

int family_check(Table *table, Slice name, FamilyOptions *options)
{
    Schema schema;
    const Family *family = NULL;
    int result = table_schema(table, &schema);
    if (result >= 0)
        result = family_find(&schema, name, &family);
    if (family && options)
        *options = family->options;
    schema_free(&schema);
    return result;
}

int family_drop(TableDirectory *directory, Slice name)
{
    int result = table_drop_family(directory->table, name);
    if (result >= 0)
        marks_remove_family(&directory->marks, name);
    return result;
}

/* ---- Settings ---- */

typedef struct FamilySetting {
    TextFile file;
    void (*format)(const FamilyOptions *options, Buffer *out);
    int (*parse)(Slice value, FamilyOptions *options);
} FamilySetting;

static int render_setting(Node *file, Buffer *out)
{
    FamilyOptions options = {0};
    int result = family_check(table_of(file), file->parent->name, &options);
    if (result < 0)
        return result == -ENOENT ? node_absent() : result;
    CONTAINER_OF(file->ops, const FamilySetting, file.ops)->format(&options, out);
    buffer_append_byte(out, '\n');
    return 0;
}

static int change_setting(Node *file, Slice value)
{
    TableDirectory *directory = table_directory_of(file);
    FamilyOptions options = {0};
    pthread_mutex_lock(&directory->settings_lock);
    int result = family_check(directory->table, file->parent->name, &options);
    if (result >= 0)
        result = CONTAINER_OF(file->ops, const FamilySetting, file.ops)->parse(value, &options);
    if (result >= 0)
        result = table_alter_family(directory->table, file->parent->name, &options);
    pthread_mutex_unlock(&directory->settings_lock);
    return result;
}

static int parse_version_count(Slice value, uint32_t least, uint32_t *count)
{
    uint64_t parsed = 0;
    int result = count_parse(value, least, INT32_MAX, &parsed);
    *count = (uint32_t)parsed;
    return result;
}

static void format_versions(const FamilyOptions *options, Buffer *out)
{
    integer_append(out, options->versions);
}

static int parse_versions(Slice value, FamilyOptions *options)
{
    return parse_version_count(value, 1, &options->versions);
}

static void format_min_versions(const FamilyOptions *options, Buffer *out)
{
    integer_append(out, options->min_versions);
}

static int parse_min_versions(Slice value, FamilyOptions *options)
{
    return parse_version_count(value, 0, &options->min_versions);
}

static void format_ttl(const FamilyOptions *options, Buffer *out)
{
    duration_format(out, options->ttl == TTL_FOREVER ? DURATION_FOREVER : options->ttl);
}

static int parse_ttl(Slice value, FamilyOptions *options)
{
    int result = duration_parse(value, &options->ttl);
    if (options->ttl == DURATION_FOREVER)
        options->ttl = TTL_FOREVER;
    return result;
}

static void format_compression(const FamilyOptions *options, Buffer *out)
{
    buffer_append(out, options->compression == COMPRESSION_NONE ? SLICE("none") : SLICE("zstd"));
    if (options->compression > 0)
        buffer_printf(out, ":%d", options->compression);
}

static int parse_compression(Slice value, FamilyOptions *options)
{
    Slice level_text = value;
    Slice codec;
    uint64_t level;
    if (slice_is(value, "none"))
        options->compression = COMPRESSION_NONE;
    else if (slice_is(value, "zstd"))
        options->compression = COMPRESSION_DEFAULT;
    else if (slice_cut(&level_text, ':', &codec) && slice_is(codec, "zstd") &&
             count_parse(level_text, 1, COMPRESSION_LEVEL_MAX, &level) >= 0)
        options->compression = (int)level;
    else
        return error_set(EINVAL, "%s is not a compression; use none, zstd, or zstd:1 to zstd:%d",
                         QUOTE(value), COMPRESSION_LEVEL_MAX);
    return 0;
}

#define FAMILY_SETTING(name)                                                                       \
    {                                                                                              \
        SETTING_FILE(render_setting, change_setting), format_##name, parse_##name                  \
    }

static const FamilySetting versions_setting = FAMILY_SETTING(versions);
static const FamilySetting min_versions_setting = FAMILY_SETTING(min_versions);
static const FamilySetting ttl_setting = FAMILY_SETTING(ttl);
static const FamilySetting compression_setting = FAMILY_SETTING(compression);

static const Entry family_entries[] = {
    {.name = "versions", .ops = &versions_setting.file.ops},
    {.name = "min_versions", .ops = &min_versions_setting.file.ops},
    {.name = "ttl", .ops = &ttl_setting.file.ops},
    {.name = "compression", .ops = &compression_setting.file.ops},
    {0},
};

/* ---- families/F ---- */

static int stat_family(Node *node, Attributes *attributes)
{
    (void)attributes;
    int result = family_check(table_of(node), node->name, NULL);
    return result == -ENOENT ? node_absent() : result;
}

static int check_family_empty(Node *node)
{
    Column column = {.family = node->name, .whole_family = true};
    int result =
        scan_finds(table_of(node), NULL, &(Scan){.columns = &column, .column_count = 1}, NULL);
    if (result > 0)
        return error_set(ENOTEMPTY, "the family has cells; to delete them, write drop family NAME "
                                    "to the table's ctl");
    return result;
}

static int remove_family(Node *node)
{
    return family_drop(table_directory_of(node), node->name);
}

static const NodeOps family_ops = {
    .is_directory = true,
    .stat = stat_family,
    .entries = family_entries,
    .check_empty = check_family_empty,
    .remove = remove_family,
};

/* ---- families ---- */

static int lookup_family(Node *directory, Slice name, Node **child)
{
    *child = node_new(directory, name, &family_ops, sizeof(Node));
    return 0;
}

static int list_families(Node *directory, Listing **listing)
{
    Schema schema;
    int result = table_schema(table_of(directory), &schema);
    NameList names = {0};
    for (size_t i = 0; i < schema.families.count; i++) {
        const char *name = schema.families.items[i].name;
        vector_push(&names, memory_copy(name, strlen(name)));
    }
    if (result >= 0)
        *listing = listing_of_names(&names, true);
    name_list_free(&names);
    schema_free(&schema);
    return result;
}

static int make_family(Node *directory, Slice name)
{
    return table_add_family(table_of(directory), name, &FAMILY_DEFAULTS);
}

static int check_no_families(Node *directory)
{
    Schema schema;
    int result = table_schema(table_of(directory), &schema);
    if (result >= 0 && schema.families.count)
        result = -ENOTEMPTY;
    schema_free(&schema);
    return result;
}

const NodeOps families_directory = {
    .is_directory = true,
    .lookup = lookup_family,
    .list = list_families,
    .make_directory = make_family,
    .check_empty = check_no_families,
};
