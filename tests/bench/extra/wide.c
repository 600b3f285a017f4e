/*
 * Every other format, view and command, timed at two sizes, to find the one that is much slower
 * than its siblings or grows faster than its input. Each is a line of bash in a list below.
 */
#include "tests/bench/harness/files.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/series/dataset.h"
#include "tests/bench/tables/cells.h"
#include "tests/bench/tables/people.h"

/* A list's steps run in order on one mount, so each may use what those before it made. */
typedef struct Step {
    const char *work; /* NULL for preparation, which is not timed */
    const char *command;
    const char *bytes; /* the file whose length the speed is reckoned by, if any */
} Step;

/* What the commands may use. `get` keeps its result in OUT, and `put FILE TABLE/BULK` makes TABLE.
 */
#define OUT "out"
#define PRELUDE                                                                                    \
    "t=" MOUNT "/tables; s=" MOUNT "/series; get() { cat \"$1\" >" OUT "; [[ -s " OUT " ]]; };"    \
    "put() { mkdir -p $t/${2%%/*}/families/f; cat $1 >$t/$2; echo flush >$t/${2%%/*}/ctl; };"      \
    "feed() { mkdir -p $s/${2%%/*}; cat $1 >$s/$2; echo flush >$s/${2%%/*}/ctl; };"

static const Step table_steps[] = {
    {"put.tsv", "put cells.tsv cells/put.tsv", CELLS_FILE},
    {"put.tsv, 4 KiB a write",
     "put <(:) small/put.tsv; dd if=cells.tsv of=$t/small/put.tsv bs=4k status=none", CELLS_FILE},
    {NULL, "head -n $(($(wc -l <cells.tsv) / 20)) cells.tsv >lines.tsv; zstd -qf cells.tsv", NULL},
    {"put.tsv, a line a write", "grep --line-buffered '' lines.tsv >$t/small/put.tsv", "lines.tsv"},
    {"`cellfs load` of .zst", "cellfs load cells.tsv.zst $t/small/put.tsv", CELLS_FILE},
    {"put.csv", "put people.csv people/put.csv", PEOPLE_FILE},
    {"put.csv, `key=` of two columns", "put people.csv keyed/key=name,email/put.csv", PEOPLE_FILE},
    {"put.csv, `encoding=latin1`", "put people.csv latin/encoding=latin1/put.csv", PEOPLE_FILE},
    {"scan.tsv", "get $t/cells/scan.tsv", OUT},
    {"scan.tsv, reversed", "get $t/cells/reverse=yes/scan.tsv", OUT},
    {"scan.tsv, all versions", "get $t/small/versions=all/scan.tsv", OUT},
    {"scan.csv", "get $t/people/scan.csv", OUT},
    {"scan.jsonl", "get $t/people/scan.jsonl", OUT},
    {"put.jsonl", "put out json/put.jsonl", OUT},
    {"`count`", "get $t/people/count", PEOPLE_FILE},
    {"`columns=`", "get $t/people/columns=f:age/scan.csv", PEOPLE_FILE},
    {"`match=`", "get \"$t/people/match=a.*b.*c$/scan.csv\"", PEOPLE_FILE},
    {"`where=` on a number", "get \"$t/people/where=f:age>75/scan.csv\"", PEOPLE_FILE},
    {"`where=` with a pattern", "get \"$t/people/where=f:email~77@/scan.csv\"", PEOPLE_FILE},
    {"`limit=10`", "get $t/people/start=8/limit=10/scan.csv", NULL},
    {"`find` in 1,000 rows", "find $t/people/limit=1000/rows -type f >out", NULL},
    {"`cellfs incr`, 100 times",
     "for i in {1..100}; do cellfs incr $t/people/rows/n/f/n >out; done", NULL},
    {NULL,
     "put <(:) salted/put.tsv; echo salt:16 >$t/salted/key_layout;"
     "put <(:) regions/put.tsv; echo presplit hex 256 >$t/regions/ctl",
     NULL},
    {"put.tsv, `salt:16`", "put cells.tsv salted/put.tsv", CELLS_FILE},
    {"scan.tsv, `salt:16`", "get $t/salted/scan.tsv", OUT},
    {"put.tsv, 256 regions", "put cells.tsv regions/put.tsv", CELLS_FILE},
    {"scan.tsv, 256 regions", "get $t/regions/scan.tsv", OUT},
    {NULL,
     "awk '{ print \"row\\tf:\" $1 \"\\t\" $3 }' cells.tsv >row.tsv;"
     "cut -f3 cells.tsv | tr -d '\\n' | fold -w 1048576 |"
     " awk '{ print NR \"\\tf:q\\t\" $0 }' >large.tsv;"
     "awk 'NR % 10 { print \"delete\\t\" $1 }' cells.tsv >deletes",
     NULL},
    {"put.tsv, all in one row", "put row.tsv row/put.tsv", "row.tsv"},
    {"scan.tsv, all in one row", "get $t/row/scan.tsv", OUT},
    {"put.tsv, 1 MiB cells", "put large.tsv large/put.tsv", "large.tsv"},
    {"scan.tsv, 1 MiB cells", "get $t/large/scan.tsv", OUT},
    {"`clone`", "echo clone copy >$t/cells/ctl", NULL},
    {"`split`", "echo split >$t/copy/ctl", NULL},
    {"`ops`: delete 9 rows in 10", "split -l 20000 --filter=\"cat >$t/copy/ops\" deletes",
     "deletes"},
    {"scan.tsv, after that", "get $t/copy/scan.tsv", CELLS_FILE},
    {"`compact major`, after that", "echo compact major >$t/copy/ctl", CELLS_FILE},
    {"`delete` of a range", "echo delete start=1 stop=f >$t/cells/ctl", NULL},
    {"scan.tsv, after that", "get $t/cells/scan.tsv", CELLS_FILE},
    {"`cellfs status`", "cellfs status " MOUNT " >out", NULL},
    {"`cellfs backup`", "cellfs backup " MOUNT " backup >out", NULL},
    {"`cellfs check`", "cellfs check backup >out", NULL},
    {"`cellfs salvage`", "cellfs salvage backup salvaged >out", NULL},
    {"`drop`", "echo drop >$t/regions/ctl", NULL},
};

/* All of the data is over ten times the memory budget. */
static const Step large_steps[] = {
    {"put.tsv", "put cells.tsv large/put.tsv", CELLS_FILE},
    {"`compact major`", "echo compact major >$t/large/ctl", CELLS_FILE},
    {NULL, "wc -l <cells.tsv >rows; head -n 200000 cells.tsv | cut -f1 >keys; rev keys >absent",
     NULL},
    {"scan.tsv", "wc -l <$t/large/scan.tsv | cmp - rows", CELLS_FILE},
    {"`cellfs get` of 200,000 rows", "cellfs get $t/large <keys | cut -f1 | cmp - keys", NULL},
    {"`cellfs get` of 200,000 absent rows", "cellfs get $t/large <absent | cmp - /dev/null", NULL},
    {"`cat` of 2,000 cells", "sed \"s|.*|$t/large/rows/&/f/q|; 2000q\" keys | xargs cat >out",
     NULL},
};

/* Data of another shape, which awk prints for each line of the usual data. */
#define SHAPE(name, line)                                                                          \
    {NULL, "awk '{ print " line " }' OFMT=%.0f cpu.lp >shape.lp", NULL},                           \
        {name ": write.lp", "feed shape.lp shape/write.lp", "shape.lp"},                           \
        {name ": raw .lp", "get $s/shape/raw/m.lp", OUT},                                          \
        {name ": `expire`", "echo 1d >$s/shape/retention/raw; echo expire >$s/shape/ctl",          \
         "shape.lp"},                                                                              \
        {name ": 1h .lp", "get $s/shape/1h/m.lp", OUT},                                            \
    {                                                                                              \
        name ": `rm -r`", "rm -r $s/shape", "shape.lp"                                             \
    }

static const Step series_steps[] = {
    {"write.lp", "feed cpu.lp a/write.lp", DATASET_FILE},
    {"write.lp, 4 KiB a write",
     "mkdir $s/small; dd if=cpu.lp of=$s/small/write.lp bs=4k status=none", DATASET_FILE},
    {NULL,
     "head -n $(($(wc -l <cpu.lp) / 10)) cpu.lp >lines.lp; shuf --random-source=cpu.lp cpu.lp "
     ">shuffled.lp;"
     "awk -F '[ ,=]' '{ print $22 \"{host=\\\"\" $3 \"\\\"}\", $23, substr($NF, 1, 13) }' cpu.lp "
     ">cpu.prom",
     NULL},
    {"write.lp, a line a write",
     "mkdir $s/lines; grep --line-buffered '' lines.lp >$s/lines/write.lp", "lines.lp"},
    {"write.lp, shuffled", "feed shuffled.lp shuffled/write.lp", DATASET_FILE},
    {"write.lp, all overwrites", "feed cpu.lp shuffled/write.lp", DATASET_FILE},
    {"write.prom", "feed cpu.prom prom/write.prom", "cpu.prom"},
    {"raw .csv", "get $s/a/raw/cpu.csv", OUT},
    {"CSV in", "feed out csv/raw/cpu.csv", OUT},
    {"raw .lp", "get $s/a/raw/cpu.lp", OUT},
    {"raw .jsonl", "get $s/a/raw/cpu.jsonl", OUT},
    {"raw .csv, `order=series`", "get $s/a/raw/order=series/cpu.csv", OUT},
    {"raw .csv, `order=newest`", "get $s/a/raw/order=newest/cpu.csv", OUT},
    {"raw .csv, after overwrites", "get $s/shuffled/raw/cpu.csv", OUT},
    {"1m .csv", "get $s/a/1m/cpu.csv", OUT},
    {"1h .csv", "get $s/a/1h/cpu.csv", DATASET_FILE},
    {"`where=`", "get \"$s/a/raw/where=usage_user>90/cpu.csv\"", DATASET_FILE},
    {"`TAG~=`", "get \"$s/a/raw/hostname~=7$/cpu.csv\"", OUT},
    {"`limit=10`", "get $s/a/raw/order=newest/limit=10/cpu.csv", NULL},
    {"raw `agg=mean`", "get $s/a/raw/every=5m/agg=mean/cpu.csv", DATASET_FILE},
    {"raw `agg=stddev`", "get $s/a/raw/every=5m/agg=stddev/cpu.csv", DATASET_FILE},
    {"raw `agg=first,last`", "get $s/a/raw/every=5m/agg=first,last/cpu.csv", DATASET_FILE},
    {"raw `agg=rate`", "get $s/a/raw/every=5m/agg=rate/cpu.csv", DATASET_FILE},
    {"raw `agg=p99`", "get $s/a/raw/every=5m/agg=p99/cpu.csv", DATASET_FILE},
    {"raw `agg=p50`, all in one", "get $s/a/raw/every=all/by=/agg=p50/cpu.csv", DATASET_FILE},
    {"`by=`, days in a zone", "get $s/a/auto/every=1d/tz=Asia%2FKolkata/by=region/cpu.csv",
     DATASET_FILE},
    {"`fill=linear`", "get $s/a/raw/every=5s/fill=linear/agg=mean/fields=usage_user/cpu.csv", OUT},
    {"last .prom", "get $s/a/last/cpu.prom", NULL},
    {"schema", "get $s/a/schema/cpu.tsv", NULL},
    {".svg", "get $s/a/auto/fields=usage_user/by=region/cpu.svg", DATASET_FILE},
    {".plot", "get $s/a/auto/fields=usage_user/by=region/cpu.plot", DATASET_FILE},
    {"`mkdir 5m`, and read it", "mkdir $s/a/5m; get $s/a/5m/cpu.csv", DATASET_FILE},
    {"`compact`", "echo compact >$s/a/ctl", DATASET_FILE},
    {"`delete` of one host", "echo delete cpu hostname=host_1 >$s/a/ctl", NULL},
    {"`drop`", "echo drop cpu >$s/a/ctl", NULL},
    {NULL, "tac cpu.lp >newest.lp", NULL},
    {"write.lp, newest first", "feed newest.lp newest/write.lp", DATASET_FILE},
    SHAPE("short-lived series", "\"m,pod=\" int(NR / 10), \"v=\" NR % 97, 1e9 + NR * 30"),
    SHAPE("a point a week", "\"m,id=\" NR % 20000, \"v=\" NR % 97, 1e9 + NR * 30"),
    SHAPE("1 field of 300", "\"m,id=\" NR % 900, \"f\" NR % 300 \"=\" NR % 97, 1e9 + NR"),
    SHAPE("strings", "\"m,id=\" NR % 20, \"s=\\\"\" substr($2, 1, 70) \"\\\"\", 1e9 + NR"),
    SHAPE("many measurements", "\"m\" (NR % 5000 ? NR % 5000 : \"\"), \"v=\" NR % 97, 1e9 + NR"),
};

static void generate_tables(size_t tenths)
{
    cells_write(CELLS_FILE, KEYS_RANDOM, bench_scaled(200000 * tenths));
    people_write(bench_scaled(100000 * tenths));
}

static void generate_large(size_t tenths)
{
    cells_write(CELLS_FILE, KEYS_RANDOM, bench_scaled(12000000 * tenths));
}

static void generate_series(size_t tenths)
{
    free(dataset_generate(VALUES_FLOATS, 100, bench_scaled(864 * tenths)).values);
}

typedef struct Timing {
    double seconds;
    double bytes;
} Timing;

static Timing *time_steps(const Step *steps, size_t count)
{
    Timing *timings = NEW_ARRAY(Timing, count);
    pid_t daemon = mount_fresh();
    for (size_t i = 0; i < count; i++) {
        if (g_str_has_prefix(steps[i].command, "get "))
            remove(OUT); /* freeing its pages is no part of the work */
        timings[i].seconds = process_shell(TEXT("%s%s", PRELUDE, steps[i].command));
        timings[i].bytes = steps[i].bytes ? file_tree_bytes(steps[i].bytes) : 0;
    }
    mount_finish(daemon);
    process_shell("rm -rf ./*");
    return timings;
}

static void run_list(const char *row, void (*generate)(size_t), const Step *steps, size_t count)
{
    if (!bench_wants(row))
        return;
    generate(1);
    Timing *small = time_steps(steps, count);
    generate(10);
    Timing *large = time_steps(steps, count);

    for (size_t i = 0; i < count; i++) {
        if (!steps[i].work)
            continue;
        Text speed = text_format("%.0f MB/s", large[i].bytes / large[i].seconds / 1e6);
        report_row("Row | Work | A tenth of the data | All of it | Speed",
                   TEXT("`%s` | %s | %s | %s | %s", row, steps[i].work,
                        report_amount(UNIT_SECONDS, small[i].seconds).text,
                        report_amount(UNIT_SECONDS, large[i].seconds).text,
                        steps[i].bytes ? speed.text : ""));
    }
    free(small);
    free(large);
}

void bench_wide(void)
{
    run_list("wide/tables", generate_tables, table_steps, COUNT_OF(table_steps));
    run_list("wide/large", generate_large, large_steps, COUNT_OF(large_steps));
    run_list("wide/series", generate_series, series_steps, COUNT_OF(series_steps));
}
