/* InfluxDB 1.x as a Database, with its logs, self-monitoring and limits off. */
#include "tests/bench/harness/files.h"
#include "tests/bench/harness/process.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/series/database.h"
#include "tests/bench/series/server.h"

static void start(void)
{
    report_version(process_output("influxd version | cut -d' ' -f1,2 | sed 's/ v/ /'").text);
    Text address = server_free_address();
    FILE *settings = file_create("influxdb.conf");
    fprintf(settings,
            "reporting-enabled = false\n" /* Debian's name for the next line */
            "reporting-disabled = true\n"
            "bind-address = '127.0.0.1:0'\n"
            "[meta]\n"
            "dir = '" SERVER_DATA "/meta'\n"
            "[data]\n"
            "dir = '" SERVER_DATA "/data'\n"
            "wal-dir = '" SERVER_DATA "/wal'\n"
            "query-log-enabled = false\n"
            "cache-max-memory-size = 0\n"
            "max-series-per-database = 0\n"
            "max-values-per-tag = 0\n"
            "[coordinator]\n"
            "write-timeout = '10m'\n"
            "[monitor]\n"
            "store-enabled = false\n"
            "[http]\n"
            "bind-address = '%s'\n"
            "log-enabled = false\n",
            address.text);
    file_finish(settings);
    server_start("influxd -config influxdb.conf &>influxdb.log", address.text);
    server_tell("/query?q=CREATE+DATABASE+bench");
}

/* It cannot be told to flush or compact, so what it still has to do goes uncounted. */
static void ingest(void)
{
    server_upload("/write?db=bench", DATASET_FILE);
}

static Text phrase(const Query *query)
{
    static const char *const functions[] = {
        [QUERY_MAX] = "max(",        [QUERY_MEAN] = "mean(", [QUERY_SUM] = "sum(",
        [QUERY_P99] = "percentile(", [QUERY_POINTS] = "",    [QUERY_HIGH] = "",
        [QUERY_LAST] = "",
    };
    const char *closing = query->kind == QUERY_P99 ? ",99)" : query->every ? ")" : "";
    Text select = text_format("SELECT %s FROM cpu WHERE time >= %zus AND time < %zus",
                              query_fields(query, functions[query->kind], closing, ",").text,
                              query->from, query->to);
    if (query->hosts) {
        select = text_format("%s AND (%s)", select.text,
                             query_hosts(query, "hostname='", "'", " OR ").text);
    }
    if (query->kind == QUERY_HIGH)
        select = text_format("%s AND %s > %d", select.text, field_names[0], HIGH_USAGE);
    if (query->every) {
        select = text_format("%s GROUP BY time(%zus)%s fill(none)", select.text, query->every,
                             query->by_host ? ",hostname" : "");
    } else {
        select = text_format("%s GROUP BY *%s", select.text,
                             query->kind == QUERY_LAST ? " ORDER BY time DESC LIMIT 1" : "");
    }
    return text_format("/query?db=bench&epoch=s&q=%s", server_escape(select.text).text);
}

static Answer parse(const Query *query, Slice reply)
{
    Answer answer = answer_from_csv(reply, query->fields);
    answer.tolerance = query->kind == QUERY_P99 ? 0.01 : 0; /* it rounds the rank to nearest */
    return answer;
}

static double stop(void)
{
    return server_stop(SERVER_DATA);
}

const Database influx_database = {"InfluxDB", start, ingest, phrase, server_fetch, parse, stop};
