/* M.explain: runs the query, and says what it read in place of what it found. */
#include "fs/series/output/output.h"

#include <inttypes.h>

static int pass_over(Output *output, const Row *row, Buffer *out)
{
    (void)output, (void)row, (void)out;
    return 0;
}

static int write_report(Output *output, Buffer *out)
{
    QueryReport report;
    query_report(output->query, &report);
    buffer_printf(out, "tiers\t%s\n", report.tiers);
    buffer_printf(out, "series\t%zu of %zu\n", report.series, report.measurement_series);
    buffer_printf(out, "blocks\t%" PRIu64 "\n", report.chunks);
    buffer_printf(out, "decoded\t%" PRIu64 "\n", report.chunks_decoded);
    buffer_printf(out, "bytes\t%" PRIu64 "\n", report.chunk_bytes);
    buffer_printf(out, "unflushed\t%" PRIu64 "\n", report.unflushed_points);
    buffer_printf(out, "rows\t%" PRIu64 "\n", output->rows);
    return 0;
}

const Format explain_format = {.extension = "explain", .row = pass_over, .finish = write_report};
