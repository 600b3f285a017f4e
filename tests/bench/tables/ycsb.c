/* The YCSB mixes A, B and E, pipelined through `ops`, beside RocksDB. One client drives each. */
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/ops.h"
#include "tests/bench/tables/rocks.h"
#include "tests/unit/random.h"

#include <math.h>

enum { ROWS = 2000000, LONGEST_SCAN = 100 };

typedef struct Mix {
    const char *row;
    const char *description;
    size_t operations;
    unsigned write_percent;
    bool scans; /* its reads are scans and its writes inserts, not gets and updates */
} Mix;

static const Mix mixes[] = {
    {"ycsb/a", "half gets, half updates", 2000000, 50, false},
    {"ycsb/b", "95% gets, 5% updates", 2000000, 5, false},
    {"ycsb/e", "95% short scans, 5% inserts", 200000, 5, true},
};

typedef enum Verb { VERB_GET, VERB_PUT, VERB_SCAN } Verb;

typedef struct Operation {
    Verb verb;
    unsigned limit;
    CellLine line;
} Operation;

typedef struct Workload {
    VECTOR(Operation) operations;
    Digest expected; /* of all that the reads return */
} Workload;

/* A row by Zipf's law with YCSB's exponent; the popular ones are scattered over the keys. */
static size_t popular_row(Random *random, size_t rows)
{
    const double power = 1 - 0.99;
    double rank = pow(1 + random_fraction(random) * (pow((double)rows, power) - 1), 1 / power);
    return random_below(&(Random){(uint64_t)rank}, rows);
}

static Workload plan(const Mix *mix, size_t rows)
{
    Workload workload = {0};
    size_t count = bench_scaled(mix->operations);
    uint32_t *generations = NEW_ARRAY(uint32_t, rows + count);
    size_t end = rows;
    Random random = {4};
    while (workload.operations.count < count) {
        size_t row = popular_row(&random, rows);
        Operation operation = {mix->scans ? VERB_SCAN : VERB_GET, .limit = 1};
        if (random_below(&random, 100) < mix->write_percent) {
            operation = (Operation){VERB_PUT, .limit = 0};
            row = mix->scans ? end++ : row;
            generations[row]++;
        } else if (mix->scans) {
            operation.limit += (unsigned)random_below(&random, LONGEST_SCAN);
        }
        operation.line = cell_line(KEYS_ASCENDING, row, generations[row]);
        vector_push(&workload.operations, operation);
        for (size_t read = row; read < MIN(row + operation.limit, end); read++)
            digest_add_line(&workload.expected, cell_line(KEYS_ASCENDING, read, generations[read]));
    }
    free(generations);
    return workload;
}

static void append_request(Buffer *out, const Operation *operation)
{
    const CellLine *line = &operation->line;
    if (operation->verb == VERB_PUT) {
        buffer_append(out, SLICE("put\t"));
        buffer_append(out, (Slice){(const char *)line, sizeof(*line)});
    } else if (operation->verb == VERB_GET) {
        buffer_append(out, SLICE("get\t"));
        buffer_append(out, cell_key(line));
        buffer_append_byte(out, '\n');
    } else {
        buffer_printf(out, "scan\tstart=%.*s\tlimit=%u\n", KEY_LEN, line->key, operation->limit);
    }
}

static double time_cellfs(const Workload *workload)
{
    pid_t daemon = cells_mount();
    cells_load();
    Digest found = {0};
    double start = bench_now();
    Pipeline pipeline = pipeline_open(&found);
    for (size_t i = 0; i < workload->operations.count; i++) {
        append_request(&pipeline.requests, &workload->operations.items[i]);
        pipeline_pump(&pipeline);
    }
    pipeline_close(&pipeline);
    process_shell("echo flush >" TABLE "/ctl");
    double seconds = bench_now() - start;

    digest_check(found, workload->expected, "ops");
    mount_finish(daemon);
    return seconds;
}

static double time_rocks(const Workload *workload)
{
    Rocks *rocks = rocks_create();
    rocks_load(rocks);
    Digest found = {0};
    double start = bench_now();
    for (size_t i = 0; i < workload->operations.count; i++) {
        const Operation *operation = &workload->operations.items[i];
        if (operation->verb == VERB_PUT)
            rocks_put(rocks, &operation->line);
        else if (operation->verb == VERB_GET)
            rocks_get(rocks, cell_key(&operation->line), &found);
        else
            rocks_scan_from(rocks, cell_key(&operation->line), operation->limit, &found);
    }
    rocks_flush(rocks);
    double seconds = bench_now() - start;

    digest_check(found, workload->expected, ROCKS);
    rocks_destroy(rocks);
    return seconds;
}

void bench_ycsb(void)
{
    size_t rows = bench_scaled(ROWS);
    cells_write(CELLS_FILE, KEYS_ASCENDING, rows);
    for (const Mix *mix = mixes; mix < mixes + COUNT_OF(mixes); mix++) {
        if (!bench_wants(mix->row))
            continue;
        Workload workload = plan(mix, rows);
        Text work = text_format("%s operations: %s", report_count(workload.operations.count).text,
                                mix->description);
        Comparison comparison = {.row = mix->row, .work = work.text, .target = 1};
        comparison.cellfs = time_cellfs(&workload);
        if (bench_has_peers())
            comparison.peers[0] = (Cost){ROCKS, time_rocks(&workload)};
        report_comparison(&comparison);
        vector_free(&workload.operations);
    }
}
