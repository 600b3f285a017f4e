/* Any points under any names give a chart of bounded size, in clean text that shows no NaN. */
#include "tests/fuzz/fuzz.h"

#include "engine/base/coding.h"
#include "fs/series/chart/figure.h"
#include "tsdb/point.h"

static void check_text(Buffer *text, size_t bound)
{
    fuzz_check(text->len < bound);
    fuzz_check(g_utf8_validate(text->data, (gssize)text->len, NULL));
    for (const char *at = buffer_text(text); *at; at = g_utf8_next_char(at))
        fuzz_check(*at == '\n' || !g_unichar_iscntrl(g_utf8_get_char(at)));
}

static void check_markup(Buffer *svg)
{
    static const GMarkupParser nothing = {0};
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&nothing, 0, NULL, NULL);
    fuzz_check(g_markup_parse_context_parse(parser, svg->data, (gssize)svg->len, NULL));
    fuzz_check(g_markup_parse_context_end_parse(parser, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const zones[] = {"UTC", "Asia/Kathmandu", "America/Sao_Paulo"};
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zones[size % COUNT_OF(zones)]);
    Decoder in = decoder_of(fuzz_input(data, size));
    Chart chart = {.title = decode_slice(&in), .zone = zone};
    while (decoder_left(&in)) {
        uint64_t line = decode_varint(&in);
        int64_t time = (int64_t)decode64(&in);
        Value value = {.bits = decode64(&in)};
        chart_add(&chart, line, time, value.real, value.real, value.real);
    }
    for (size_t i = 0; i < chart.lines.count; i++) {
        static const char *const columns[] = {"a", "b", "c", "d", "e"};
        ChartLine *line = &chart.lines.items[i];
        chart_extend_label(line, chart.title);
        line->column = slice_of(columns[line->key % COUNT_OF(columns)]);
        line->unit = line->key % COUNT_OF(columns) ? "B" : "°C/s";
    }
    Figure figure = figure_arrange(&chart);

    Buffer out = {0};
    figure_write_plot(&figure, &out);
    check_text(&out, 32 * KIB);
    out.len = 0;
    figure_write_svg(&figure, &out);
    check_text(&out, MIB);
    check_markup(&out);
    fuzz_check(chart.title.len || !(strstr(out.data, "nan") || strstr(out.data, "inf")));
    buffer_free(&out);
    chart_free(&chart);
    return 0;
}
