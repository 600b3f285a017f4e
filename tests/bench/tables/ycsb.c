/* The YCSB mixes A, B and E, pipelined through `ops`, beside RocksDB. One client drives each. */
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/ops.h"
#include "tests/bench/tables/rocks.h"
#include "tests/unit/random.h"

#include <math.h>

enum { LONGEST_SCAN = 100, FIELDS_MAX = 10, FIELD_LEN_MAX = 100 };

typedef struct RowShape {
    const char *suffix; /* of the benchmark's row */
    const char *description;
    size_t rows;
    size_t fields;
    size_t field_len;
} RowShape;

static const RowShape shapes[] = {
    {"", "10 cells of 100 B", 500000, FIELDS_MAX, FIELD_LEN_MAX},
    {"-small", "one cell of 32 B", 2000000, 1, VALUE_LEN},
};

typedef struct Mix {
    const char *row;
    const char *description;
    double operations; /* for each row */
    unsigned write_percent;
    bool scans; /* its reads are scans and its writes inserts, not gets and updates */
} Mix;

static const Mix mixes[] = {
    {"ycsb/a", "half gets, half updates", 1, 50, false},
    {"ycsb/b", "95% gets, 5% updates", 1, 5, false},
    {"ycsb/e", "95% short scans, 5% inserts", 0.1, 5, true},
};

typedef enum Verb { VERB_GET, VERB_SCAN, VERB_UPDATE, VERB_INSERT } Verb;

typedef struct Operation {
    Verb verb;
    char key[KEY_LEN];
    unsigned limit;
    unsigned field; /* the one that an update changes */
    size_t values;  /* where the workload has what it writes */
} Operation;

typedef struct Workload {
    const RowShape *shape;
    size_t rows; /* at the start */
    VECTOR(Operation) operations;
    Buffer values;
    Digest expected; /* of all that the reads return */
} Workload;

/* Appends a field as it is after being overwritten `generation` times, and returns it. */
static Slice append_field(Buffer *out, const RowShape *shape, size_t row, size_t field,
                          size_t generation)
{
    size_t start = out->len;
    for (size_t at = 0; at < shape->field_len; at += VALUE_LEN) {
        CellLine line =
            cell_line(KEYS_RANDOM, row, (generation * FIELDS_MAX + field) * FIELD_LEN_MAX + at);
        buffer_append(out, slice_head(cell_value(&line), shape->field_len - at));
    }
    return slice_skip(buffer_slice(out), start);
}

static Operation operation_on(Verb verb, size_t row, const Buffer *values)
{
    Operation operation = {verb, .values = values->len};
    memcpy(operation.key, cell_line(KEYS_ASCENDING, row, 0).key, KEY_LEN);
    return operation;
}

static Operation plan_insert(const RowShape *shape, size_t row, Buffer *values)
{
    Operation operation = operation_on(VERB_INSERT, row, values);
    for (size_t field = 0; field < shape->fields; field++)
        append_field(values, shape, row, field, 0);
    return operation;
}

/* A row by Zipf's law with YCSB's exponent; the popular ones are scattered over the keys. */
static size_t popular_row(Random *random, size_t rows)
{
    const double power = 1 - 0.99;
    double rank = pow(1 + random_fraction(random) * (pow((double)rows, power) - 1), 1 / power);
    return random_below(&(Random){(uint64_t)rank}, rows);
}

static void expect_row(Workload *workload, size_t row, const uint32_t *generations)
{
    size_t had = workload->values.len;
    CellLine line = cell_line(KEYS_ASCENDING, row, 0);
    for (size_t field = 0; field < workload->shape->fields; field++) {
        digest_add(
            &workload->expected, cell_key(&line),
            append_field(&workload->values, workload->shape, row, field, generations[field]));
    }
    workload->values.len = had;
}

static Workload plan(const Mix *mix, const RowShape *shape)
{
    Workload workload = {.shape = shape, .rows = bench_scaled(shape->rows)};
    size_t count = (size_t)ceil(mix->operations * (double)workload.rows);
    uint32_t *generations = NEW_ARRAY(uint32_t, (workload.rows + count) * shape->fields);
    size_t end = workload.rows;
    Random random = {4};
    while (workload.operations.count < count) {
        size_t row = popular_row(&random, workload.rows);
        Operation operation =
            operation_on(mix->scans ? VERB_SCAN : VERB_GET, row, &workload.values);
        if (random_below(&random, 100) >= mix->write_percent) {
            operation.limit = 1 + (mix->scans ? (unsigned)random_below(&random, LONGEST_SCAN) : 0);
        } else if (mix->scans) {
            operation = plan_insert(shape, end++, &workload.values);
        } else {
            operation.verb = VERB_UPDATE;
            operation.field = (unsigned)random_below(&random, shape->fields);
            append_field(&workload.values, shape, row, operation.field,
                         ++generations[row * shape->fields + operation.field]);
        }
        vector_push(&workload.operations, operation);
        for (size_t read = row; read < MIN(row + operation.limit, end); read++)
            expect_row(&workload, read, generations + read * shape->fields);
    }
    free(generations);
    return workload;
}

/* What an operation writes, out of the `values` that it was planned with. */
static Slice written_by(const Operation *operation, const RowShape *shape, const Buffer *values)
{
    size_t fields = operation->verb == VERB_INSERT ? shape->fields : 1;
    return (Slice){values->data + operation->values, fields * shape->field_len};
}

/* ---- cellfs ---- */

static void append_request(Buffer *out, const Operation *operation, const RowShape *shape,
                           const Buffer *values)
{
    Slice key = {operation->key, KEY_LEN};
    if (operation->verb == VERB_SCAN) {
        buffer_printf(out, "scan\tstart=%.*s\tlimit=%u\n", SLICE_ARGS(key), operation->limit);
        return;
    }
    buffer_append(out, operation->verb == VERB_GET ? SLICE("get\t") : SLICE("put\t"));
    buffer_append(out, key);
    Slice rest = operation->verb == VERB_GET ? SLICE_EMPTY : written_by(operation, shape, values);
    for (unsigned field = operation->field; rest.len; rest = slice_skip(rest, shape->field_len)) {
        buffer_append(out, SLICE("\tf:field"));
        buffer_append_byte(out, (char)('0' + field++));
        buffer_append_byte(out, '\t');
        buffer_append(out, slice_head(rest, shape->field_len));
    }
    buffer_append_byte(out, '\n');
}

static void load_cellfs(const Workload *workload)
{
    Pipeline pipeline = pipeline_open(NULL);
    Buffer values = {0};
    for (size_t row = 0; row < workload->rows; row++, values.len = 0) {
        Operation insert = plan_insert(workload->shape, row, &values);
        append_request(&pipeline.requests, &insert, workload->shape, &values);
        pipeline_pump(&pipeline);
    }
    pipeline_close(&pipeline);
    buffer_free(&values);
    process_shell("echo compact major >" TABLE "/ctl");
}

static double time_cellfs(const Workload *workload)
{
    pid_t daemon = cells_mount();
    load_cellfs(workload);
    Digest found = {0};
    double start = bench_now();
    Pipeline pipeline = pipeline_open(&found);
    for (size_t i = 0; i < workload->operations.count; i++) {
        append_request(&pipeline.requests, &workload->operations.items[i], workload->shape,
                       &workload->values);
        pipeline_pump(&pipeline);
    }
    pipeline_close(&pipeline);
    process_shell("echo flush >" TABLE "/ctl");
    double seconds = bench_now() - start;

    digest_check(found, workload->expected, "ops");
    mount_finish(daemon);
    return seconds;
}

/* ---- RocksDB ---- */

static void run_in_rocks(Rocks *rocks, const Operation *operation, const RowShape *shape,
                         const Buffer *values, Digest *found)
{
    Slice key = {operation->key, KEY_LEN};
    if (operation->verb == VERB_GET)
        rocks_get(rocks, key, found);
    else if (operation->verb == VERB_SCAN)
        rocks_scan_from(rocks, key, operation->limit, found);
    else if (operation->verb == VERB_UPDATE && shape->fields > 1)
        rocks_update(rocks, key, operation->field, written_by(operation, shape, values));
    else
        rocks_put(rocks, key, written_by(operation, shape, values));
}

static Rocks *load_rocks(const Workload *workload)
{
    Rocks *rocks = rocks_create(workload->shape->field_len);
    Buffer values = {0};
    for (size_t row = 0; row < workload->rows; row++, values.len = 0) {
        Operation insert = plan_insert(workload->shape, row, &values);
        run_in_rocks(rocks, &insert, workload->shape, &values, NULL);
    }
    buffer_free(&values);
    rocks_compact(rocks);
    return rocks;
}

static double time_rocks(const Workload *workload)
{
    Rocks *rocks = load_rocks(workload);
    Digest found = {0};
    double start = bench_now();
    for (size_t i = 0; i < workload->operations.count; i++)
        run_in_rocks(rocks, &workload->operations.items[i], workload->shape, &workload->values,
                     &found);
    rocks_flush(rocks);
    double seconds = bench_now() - start;

    digest_check(found, workload->expected, ROCKS);
    rocks_destroy(rocks);
    return seconds;
}

static void compare(const Mix *mix, const RowShape *shape)
{
    Text row = text_format("%s%s", mix->row, shape->suffix);
    if (!bench_wants(row.text))
        return;
    Workload workload = plan(mix, shape);
    Text work =
        text_format("%s operations on rows of %s: %s", report_count(workload.operations.count).text,
                    shape->description, mix->description);
    Comparison comparison = {.row = row.text, .work = work.text, .target = 1};
    comparison.cellfs = time_cellfs(&workload);
    if (bench_has_peers())
        comparison.peers[0] = (Cost){ROCKS, time_rocks(&workload)};
    report_comparison(&comparison);
    vector_free(&workload.operations);
    buffer_free(&workload.values);
}

void bench_ycsb(void)
{
    for (const RowShape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        for (const Mix *mix = mixes; mix < mixes + COUNT_OF(mixes); mix++)
            compare(mix, shape);
    }
}
