/* VictoriaMetrics as a Database, with its result cache off. It names a series cpu_FIELD. */
#include "tests/bench/harness/process.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/series/database.h"
#include "tests/bench/series/server.h"

#include <yajl/yajl_parse.h>

static void start(void)
{
    /* Debian's build does not know its own version. */
    Text version =
        process_output("apt-cache show victoria-metrics | grep -Po '^Version: \\K[0-9.]+'");
    report_version(TEXT("VictoriaMetrics %s", version.text));
    Text address = server_free_address();
    server_start(TEXT("victoria-metrics -httpListenAddr=%s -storageDataPath=" SERVER_DATA
                      " -retentionPeriod=100y -search.disableCache -search.maxQueryDuration=10m"
                      " -loggerLevel=ERROR",
                      address.text),
                 address.text);
}

static bool is_merging(void)
{
    Buffer metrics = {0};
    server_fetch("/metrics", &metrics);
    bool merging = !strstr(buffer_text(&metrics), "\nvm_active_force_merges 0\n");
    buffer_free(&metrics);
    return merging;
}

static void ingest(void)
{
    server_upload("/write", DATASET_FILE);
    server_tell("/internal/force_flush");
    server_tell("/internal/force_merge");
    do
        g_usleep(20000);
    while (is_merging());
}

static Text selector(const Query *query)
{
    Text hosts = text_format(",hostname=~'%s'", query_hosts(query, "", "", "|").text);
    return text_format("{__name__=~'%s'%s}", query_fields(query, "cpu_", "", "|").text,
                       query->hosts ? hosts.text : "");
}

static Text expression(const Query *query)
{
    static const char *const functions[] = {
        [QUERY_MAX] = "max", [QUERY_MEAN] = "avg", [QUERY_SUM] = "sum"};
    Text series = selector(query);
    if (query->kind == QUERY_HIGH) {
        Query first = *query;
        first.fields = 1;
        return text_format("%s and on(hostname) (%s > %d)", series.text, selector(&first).text,
                           HIGH_USAGE);
    }
    if (query->kind == QUERY_P99) {
        return text_format(
            "histogram_quantile(0.99, sum(histogram_over_time(%s[%zus])) by (vmrange))",
            series.text, query->every);
    }
    return text_format("%s(%s_over_time(%s[%zus]) keep_metric_names) by (__name__%s)",
                       functions[query->kind], functions[query->kind], series.text, query->every,
                       query->by_host ? ",hostname" : "");
}

static Text phrase(const Query *query)
{
    if (query->kind == QUERY_POINTS) {
        return text_format("/api/v1/export?match[]=%s&start=%zu&end=%zu",
                           server_escape(selector(query).text).text, query->from, query->to - 1);
    }
    if (query->kind == QUERY_LAST) {
        return text_format("/api/v1/query?query=%s&time=%zu",
                           server_escape(selector(query).text).text, query->to - 1);
    }
    /* A window ends at its step and includes it, so step on the last second of each bucket. */
    size_t step = query->every ? query->every : INTERVAL;
    return text_format("/api/v1/query_range?nocache=1&query=%s&start=%zu&end=%zu&step=%zu",
                       server_escape(expression(query).text).text, query->from + step - 1,
                       query->to - 1, step);
}

/* Values lie under the key "value" or "values": numbers in an export, else strings beside times. */
typedef struct Reading {
    Answer answer;
    bool in_values;
} Reading;

static int read_key(void *context, const unsigned char *key, size_t len)
{
    Reading *reading = context;
    reading->in_values = slice_starts_with((Slice){(const char *)key, len}, SLICE("value"));
    return true;
}

static int read_number(void *context, const char *digits, G_GNUC_UNUSED size_t len)
{
    Reading *reading = context;
    if (reading->in_values)
        answer_add(&reading->answer, strtod(digits, NULL));
    return true;
}

static int read_string(void *context, const unsigned char *text, size_t len)
{
    return read_number(context, (const char *)text, len);
}

static Answer parse(const Query *query, Slice reply)
{
    static const yajl_callbacks export = {.yajl_map_key = read_key, .yajl_number = read_number};
    static const yajl_callbacks result = {.yajl_map_key = read_key, .yajl_string = read_string};
    /* Its histograms have 18 buckets to each power of ten. */
    Reading reading = {.answer.tolerance = query->kind == QUERY_P99 ? 0.14 : 0};
    yajl_handle parser =
        yajl_alloc(query->kind == QUERY_POINTS ? &export : &result, NULL, &reading);
    yajl_config(parser, yajl_allow_multiple_values, 1);
    bench_check(yajl_parse(parser, (const unsigned char *)reply.data, reply.len) == yajl_status_ok,
                "VictoriaMetrics did not answer in JSON");
    yajl_free(parser);
    return reading.answer;
}

static double stop(void)
{
    return server_stop(SERVER_DATA "/data " SERVER_DATA "/indexdb");
}

const Database victoria_database = {"VictoriaMetrics", start, ingest, phrase,
                                    server_fetch,      parse, stop};
