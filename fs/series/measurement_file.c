/* A measurement's files: a query in some format, which raw/M.csv can also add to; or its schema. */
#include "fs/core/tree.h"
#include "fs/series/input/import.h"
#include "fs/series/nodes.h"
#include "fs/series/output/output.h"
#include "fs/text/tsv.h"

typedef struct MeasurementFile {
    Node node;
    Buffer measurement;
    const Format *format; /* NULL for the schema */
} MeasurementFile;

static MeasurementFile *file_of(Node *node)
{
    return CONTAINER_OF(node, MeasurementFile, node);
}

static Slice measurement_of(Node *node)
{
    return buffer_slice(&file_of(node)->measurement);
}

static void destroy_file(Node *node)
{
    buffer_free(&file_of(node)->measurement);
}

static bool is_tier_csv(Node *node)
{
    return section_of(node)->ops == &tier_directory && file_of(node)->format == &csv_format;
}

/* ---- Reading ---- */

static int open_query(Node *node, Source **source)
{
    const Node *section = section_of(node);
    Reading reading = section->ops == &tier_directory   ? READ_TIER
                      : section->ops == &auto_directory ? READ_AUTO
                                                        : READ_LAST;
    if (!database_shows(database_of(node), section_tier(section), measurement_of(node)))
        return node_absent();
    return output_open(node, file_of(node)->format, reading, section_tier(section),
                       measurement_of(node), source);
}

static int stat_file(Node *node, Attributes *attributes)
{
    Source *source;
    int result = open_query(node, &source);
    attributes->time = clock_wall(store_clock(node->tree->store));
    return result < 0 ? result : source_measure(node, source, &attributes->size);
}

/* ---- Changing ---- */

static int open_for_writing(Node *node, int flags, Handle **handle)
{
    if (!is_tier_csv(node) || !slice_is(section_of(node)->name, RAW_TIER))
        return error_set(
            EACCES,
            "it can only be read; points go to write.lp, write.prom or raw/MEASUREMENT.csv");
    if (flags & O_TRUNC)
        return error_set(EEXIST,
                         "> would replace the measurement; add to it with >>, or write drop "
                         "and its name to ctl first");
    Sink *sink;
    int result = csv_import_open(node, measurement_of(node), &sink);
    return result < 0 ? result : sink_open_handle(node, sink, handle);
}

static int open_file(Node *node, int flags, Handle **handle)
{
    if (flags_write(flags))
        return open_for_writing(node, flags, handle);
    Source *source;
    int result = open_query(node, &source);
    return result < 0 ? result : source_open_handle(node, source, handle);
}

/* The other files hold no data of their own. */
static int remove_file(Node *node)
{
    if (!is_tier_csv(node))
        return 0;
    SeriesView view;
    int result = series_view_read(&view, node);
    view.spec.selector.measurement = measurement_of(node);
    if (result >= 0)
        result = series_view_check_removal(&view);
    if (result >= 0)
        result = database_remove(database_of(node), section_of(node)->name, &view.spec.selector);
    series_view_free(&view);
    return result;
}

static const NodeOps query_ops = {
    .is_generated = true,
    .stat = stat_file,
    .destroy = destroy_file,
    .open = open_file,
    .remove = remove_file,
};

/* ---- schema/M.tsv ---- */

static void start_line(Buffer *out, const char *kind, Slice name)
{
    buffer_printf(out, "%s\t", kind);
    tsv_append(out, name);
}

static int render_schema(Node *node, Buffer *out)
{
    Description description;
    if (!database_describe(database_of(node), measurement_of(node), &description))
        return node_absent();
    for (size_t i = 0; i < description.tags.count; i++) {
        start_line(out, "tag", description.tags.items[i].name);
        buffer_printf(out, "\t%zu\n", description.tags.items[i].values);
    }
    for (size_t i = 0; i < description.fields.count; i++) {
        start_line(out, "field", description.fields.items[i].name);
        buffer_printf(out, "\t%s\n", value_type_name(description.fields.items[i].type));
    }
    start_line(out, "series", measurement_of(node));
    buffer_printf(out, "\t%zu\n", description.series);
    description_free(&description);
    return 0;
}

static const TextFile schema_file = {
    {.is_generated = true, .stat = text_file_stat, .destroy = destroy_file, .open = text_file_open},
    .render = render_schema,
};

int measurement_file_new(Node *directory, Slice name, Slice measurement, Slice extension,
                         Node **file)
{
    const NodeOps *section = section_of(directory)->ops;
    const Format *format = section == &schema_directory ? NULL : format_find(extension);
    if (section == &schema_directory ? !slice_is(extension, "tsv")
                                     : !format || (format->only_last && section != &last_directory))
        return node_absent();
    MeasurementFile *made =
        NODE_NEW(MeasurementFile, directory, name, format ? &query_ops : &schema_file.ops);
    buffer_assign(&made->measurement, measurement);
    made->format = format;
    *file = &made->node;
    return 0;
}
