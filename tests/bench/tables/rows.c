/* The rows for bulk puts, gets and scans, beside RocksDB. */
#include "tests/bench/harness/files.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/ops.h"
#include "tests/bench/tables/rocks.h"
#include "tests/unit/random.h"

#define KEYS_FILE "keys"

/* Like grep, it may exit 1 for what it did not find. */
#define GET(redirection) "cellfs get " TABLE " <" KEYS_FILE " " redirection " || (($? == 1))"

enum { ROWS = 10000000, GETS = 1000000, PREFIX_SCANS = 10000, PREFIX_LEN = 4, SCANS_AT_ONCE = 250 };

/* Work that takes a fraction of a second is timed so often, and its median taken. */
enum { SHORT_RUNS = 5 };

/* The same rows in both systems. */
typedef struct Pair {
    size_t rows;
    pid_t daemon;
    Rocks *rocks; /* NULL when cellfs is measured alone */
} Pair;

/* Where `found` is NULL the cells are read and dropped, as in rocks.h. */
static void scan_view(const char *view, Digest *found)
{
    Text path = text_format(TABLE "/%sscan.tsv", view);
    if (!found) {
        file_drain(path.text);
        return;
    }
    Buffer lines = {0};
    file_read(path.text, &lines);
    digest_add_tsv(found, buffer_slice(&lines));
    buffer_free(&lines);
}

static Pair pair_load(KeyOrder order, Comparison *comparison)
{
    Pair pair = {.rows = bench_scaled(ROWS)};
    cells_write(CELLS_FILE, order, pair.rows);
    pair.daemon = cells_mount();
    comparison->cellfs = cells_load();
    if (bench_has_peers()) {
        pair.rocks = rocks_create(VALUE_LEN);
        comparison->peers[0] = (Cost){ROCKS, rocks_load(pair.rocks)};
    }
    return pair;
}

static void pair_check(const Pair *pair, KeyOrder order)
{
    Digest expected = digest_of_rows(order, pair->rows);
    Digest found = {0};
    scan_view("", &found);
    digest_check(found, expected, "scan.tsv");
    if (pair->rocks) {
        found = (Digest){0};
        rocks_scan_prefix(pair->rocks, SLICE_EMPTY, &found);
        digest_check(found, expected, ROCKS);
    }
}

static void pair_free(Pair *pair)
{
    mount_finish(pair->daemon);
    rocks_destroy(pair->rocks);
}

void bench_put(void)
{
    static const char *const names[] = {[KEYS_RANDOM] = "random", [KEYS_ASCENDING] = "ascending"};
    for (KeyOrder order = 0; order < COUNT_OF(names); order++) {
        Text row = text_format("put/%s", names[order]);
        if (!bench_wants(row.text))
            continue;
        Text work = text_format("%s cells under %s keys, through to compacted",
                                report_count(bench_scaled(ROWS)).text, names[order]);
        Comparison comparison = {.row = row.text, .work = work.text, .target = 3};
        Pair pair = pair_load(order, &comparison);
        pair_check(&pair, order);
        report_comparison(&comparison);
        pair_free(&pair);
    }
}

static Digest write_keys(const Pair *pair, size_t count, bool present)
{
    Digest expected = {0};
    Random random = {2};
    FILE *file = file_create(KEYS_FILE);
    for (size_t i = 0; i < count; i++) {
        uint64_t number = random_below(&random, pair->rows) + (present ? 0 : pair->rows);
        CellLine line = cell_line(KEYS_RANDOM, number, 0);
        fprintf(file, "%.*s\n", KEY_LEN, line.key);
        if (present)
            digest_add_line(&expected, line);
    }
    file_finish(file);
    return expected;
}

static void time_gets(const Pair *pair, const char *kind, bool present)
{
    Text row = text_format("read/%s", kind);
    if (!bench_wants(row.text))
        return;
    size_t count = bench_scaled(GETS);
    Digest expected = write_keys(pair, count, present);
    Text work = text_format("`cellfs get` of %s %s rows at random", report_count(count).text, kind);
    Comparison comparison = {.row = row.text, .work = work.text, .target = 2};

    size_t runs = present ? 1 : SHORT_RUNS;
    double times[SHORT_RUNS];
    for (size_t run = 0; run < runs; run++)
        times[run] = process_shell(GET(">/dev/null"));
    comparison.cellfs = bench_quantile(times, runs, 0.5);
    process_shell(GET(">found"));
    Digest found = {0};
    Slice lines = file_map("found");
    digest_add_tsv(&found, lines);
    file_unmap(lines);
    digest_check(found, expected, "cellfs get");

    if (pair->rocks) {
        Slice keys = file_map(KEYS_FILE);
        for (size_t run = 0; run < runs; run++) {
            found = (Digest){0};
            double start = bench_now();
            rocks_get_lines(pair->rocks, keys, &found);
            times[run] = bench_now() - start;
        }
        comparison.peers[0] = (Cost){ROCKS, bench_quantile(times, runs, 0.5)};
        file_unmap(keys);
        digest_check(found, expected, ROCKS);
    }
    report_comparison(&comparison);
}

static void time_scan(const Pair *pair)
{
    Text work = text_format("Full scan of %s cells", report_count(pair->rows).text);
    Comparison comparison = {.row = "read/scan", .work = work.text, .target = 2};
    double start = bench_now();
    scan_view("", NULL);
    comparison.cellfs = bench_now() - start;
    if (pair->rocks) {
        start = bench_now();
        rocks_scan_prefix(pair->rocks, SLICE_EMPTY, NULL);
        comparison.peers[0] = (Cost){ROCKS, bench_now() - start};
    }
    pair_check(pair, KEYS_RANDOM);
    report_comparison(&comparison);
}

/* Prefixes are four hex digits. The one taken at turn N is N times an odd number, so none repeats.
 */
enum { PREFIX_COUNT = 1 << (4 * PREFIX_LEN), PREFIX_STEP = 40503 };

#define PREFIX_FORMAT "%04x"

static unsigned prefix_at(unsigned turn)
{
    return turn * PREFIX_STEP % PREFIX_COUNT;
}

static void prefixes_by_ops(G_GNUC_UNUSED const Pair *pair, Digest *found)
{
    Pipeline pipeline = pipeline_open(found);
    for (unsigned turn = 0; turn < PREFIX_SCANS; turn++) {
        buffer_printf(&pipeline.requests, "scan\tprefix=" PREFIX_FORMAT "\n", prefix_at(turn));
        if (turn % SCANS_AT_ONCE == 0)
            pipeline_exchange(&pipeline);
    }
    pipeline_close(&pipeline);
}

static void prefixes_by_path(G_GNUC_UNUSED const Pair *pair, Digest *found)
{
    for (unsigned turn = 0; turn < PREFIX_SCANS; turn++)
        scan_view(TEXT("prefix=" PREFIX_FORMAT "/", prefix_at(turn)), found);
}

static void prefixes_in_rocks(const Pair *pair, Digest *found)
{
    for (unsigned turn = 0; turn < PREFIX_SCANS; turn++)
        rocks_scan_prefix(pair->rocks, slice_of(TEXT(PREFIX_FORMAT, prefix_at(turn))), found);
}

static Digest digest_of_prefixes(size_t rows)
{
    static bool taken[PREFIX_COUNT];
    for (unsigned turn = 0; turn < PREFIX_SCANS; turn++)
        taken[prefix_at(turn)] = true;
    Digest digest = {0};
    for (size_t number = 0; number < rows; number++) {
        CellLine line = cell_line(KEYS_RANDOM, number, 0);
        size_t prefix = 0;
        for (size_t i = 0; i < PREFIX_LEN; i++)
            prefix = prefix * 16 + (size_t)g_ascii_xdigit_value(line.key[i]);
        if (taken[prefix])
            digest_add_line(&digest, line);
    }
    return digest;
}

/* The checking comes first, so that each way finds the caches equally warm. */
static double time_prefixes_by(void (*way)(const Pair *, Digest *), const Pair *pair,
                               Digest expected)
{
    Digest found = {0};
    way(pair, &found);
    digest_check(found, expected, way == prefixes_in_rocks ? ROCKS : "prefix=");
    double times[SHORT_RUNS];
    for (size_t run = 0; run < SHORT_RUNS; run++) {
        double start = bench_now();
        way(pair, NULL);
        times[run] = bench_now() - start;
    }
    return bench_quantile(times, SHORT_RUNS, 0.5);
}

static void time_prefixes(const Pair *pair, const char *row, const char *how,
                          void (*way)(const Pair *, Digest *))
{
    if (!bench_wants(row))
        return;
    Digest expected = digest_of_prefixes(pair->rows);
    Text work = text_format("%s prefix scans of about %zu rows, %s",
                            report_count(PREFIX_SCANS).text, expected.count / PREFIX_SCANS, how);
    Comparison comparison = {.row = row, .work = work.text, .target = 2};
    comparison.cellfs = time_prefixes_by(way, pair, expected);
    if (pair->rocks)
        comparison.peers[0] = (Cost){ROCKS, time_prefixes_by(prefixes_in_rocks, pair, expected)};
    report_comparison(&comparison);
}

void bench_read(void)
{
    Pair pair = pair_load(KEYS_RANDOM, &(Comparison){0});
    time_gets(&pair, "present", true);
    time_gets(&pair, "absent", false);
    if (bench_wants("read/scan"))
        time_scan(&pair);
    time_prefixes(&pair, "read/prefix-ops", "through `ops`", prefixes_by_ops);
    time_prefixes(&pair, "read/prefix-paths", "a path each", prefixes_by_path);
    pair_free(&pair);
}
