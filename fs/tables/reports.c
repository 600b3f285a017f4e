/* `regions` and `files`: how a table is laid out, as TSV under a header. */
#include "fs/tables/table_directory.h"
#include "fs/tables/table_files.h"
#include "fs/text/tsv.h"

#include <inttypes.h>

static void append_keys(Buffer *out, const Buffer *first, const Buffer *second)
{
    tsv_append(out, buffer_slice(first));
    buffer_append_byte(out, '\t');
    tsv_append(out, buffer_slice(second));
}

static int render_regions(Node *file, Buffer *out)
{
    RegionList regions;
    int result = table_regions(table_of(file), &regions);
    buffer_append(out, SLICE("start\tstop\tbytes\tfiles\treads\twrites\theat\n"));
    for (size_t i = 0; i < regions.count; i++) {
        const RegionInfo *region = &regions.items[i];
        append_keys(out, &region->start, &region->stop);
        buffer_printf(out, "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\n",
                      region->bytes, region->files, region->reads, region->writes,
                      region->hot ? "hot" : "-");
    }
    region_list_free(&regions);
    return result;
}

static int render_files(Node *file, Buffer *out)
{
    FileList files;
    int result = table_files(table_of(file), &files);
    buffer_append(out, SLICE("file\tfamily\tregion\trun\tstart\tstop\tbytes\tcells\n"));
    for (size_t i = 0; i < files.count; i++) {
        const FileInfo *info = &files.items[i];
        buffer_printf(out, "%s\t", info->name);
        tsv_append(out, slice_of(info->family));
        buffer_printf(out, "\t%zu\t%zu\t", info->region, info->run);
        append_keys(out, &info->start, &info->stop);
        buffer_printf(out, "\t%" PRIu64 "\t%" PRIu64 "\n", info->bytes, info->cells);
    }
    file_list_free(&files);
    return result;
}

const TextFile regions_file = TEXT_FILE(render_regions);
const TextFile files_file = TEXT_FILE(render_files);
