#include "mountctl/stats.h"

#include "fs/text/number.h"
#include "mountctl/io.h"

uint64_t stats_sum(Slice stats, const char *name, const MetricLabel *label)
{
    Buffer start = {0};
    buffer_printf(&start, "cellfs_%s%s", name, label ? "{" : "");
    if (label)
        metric_append_label(&start, label);
    uint64_t sum = 0;
    for (Slice line; slice_cut(&stats, '\n', &line);) {
        if (!slice_starts_with(line, buffer_slice(&start)) || !strchr(" {,}", line.data[start.len]))
            continue;
        const char *space = memrchr(line.data, ' ', line.len);
        uint64_t value;
        if (space && unsigned_parse(slice_between(space + 1, line.data + line.len), &value))
            sum += value;
    }
    buffer_free(&start);
    return sum;
}

uint64_t stats_fetch(const char *top, const char *name)
{
    Buffer stats = {0};
    file_slurp(top, "stats", &stats);
    uint64_t sum = stats_sum(buffer_slice(&stats), name, NULL);
    buffer_free(&stats);
    return sum;
}
