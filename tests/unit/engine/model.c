#include "tests/unit/engine/model.h"

#include "engine/base/coding.h"
#include "engine/layout.h"
#include "tests/unit/random.h"

#include <stdio.h>

enum { NAME_SIZE = 320 };

Slice model_family(size_t family)
{
    static const char *const names[MODEL_FAMILIES] = {"a", "ab", "\xe5\xbc\xa0"};
    return slice_of(names[family]);
}

/* Keys that are prefixes of one another, end in NUL or 0xff, and differ only late. */
Slice model_row(size_t row)
{
    static const char stems[][NAME_SIZE] = {"",  "key",   "key_with_a_long_common_beginning",
                                            "m", "z\xff", "\xff"};
    static const Slice endings[] = {{"\0", 1}, {"\0\0", 2}, {"1", 1},     {"1\0", 2},
                                    {"11", 2}, {"2", 1},    {"A\xff", 2}, {"A\xff\xff", 3}};
    static char names[MODEL_ROWS][NAME_SIZE];
    const char *stem = stems[row / COUNT_OF(endings)];
    char *end =
        bytes_copy(bytes_copy(names[row], slice_of(stem)), endings[row % COUNT_OF(endings)]);
    return slice_between(names[row], end);
}

Slice model_qualifier(size_t qualifier)
{
    static const Slice first[] = {{"", 0}, {"\0", 1}, {"q", 1}, {"q\0", 2}};
    static char names[MODEL_QUALIFIERS][NAME_SIZE];
    if (qualifier < COUNT_OF(first))
        return first[qualifier];
    if (!names[qualifier][0])
        snprintf(names[qualifier], NAME_SIZE, "qualifier_%02zu", qualifier);
    return slice_of(names[qualifier]);
}

/* Mostly a digit, so that conditions hit; sometimes empty, or larger than a block. */
void model_value(uint32_t seed, Cell *cell)
{
    static _Thread_local char value[700];
    Random random = {seed};
    size_t len = random_one_in(&random, 2) ? 1 : random_below(&random, 24);
    if (random_one_in(&random, 40))
        len = random_below(&random, sizeof value);
    for (size_t i = 0; i < len; i++)
        value[i] = (char)('0' + random_below(&random, 4));
    cell->value = (Slice){value, len};
    cell->verbatim = random_one_in(&random, 3);
}

static void trim(const FamilyOptions *options, ModelCell *cell, int64_t now)
{
    cell->count = MIN(cell->count, options->versions);
    while (options->ttl && cell->count > options->min_versions &&
           cell->versions[cell->count - 1].time < now - options->ttl)
        cell->count--;
}

void model_put(ModelFamily *family, ModelCell *cell, ModelVersion version, int64_t now)
{
    size_t at = 0;
    while (at < cell->count && cell->versions[at].time > version.time)
        at++;
    if (at == cell->count || cell->versions[at].time != version.time) {
        for (size_t i = cell->count++; i > at; i--)
            cell->versions[i] = cell->versions[i - 1];
    }
    cell->versions[at] = version;
    trim(&family->options, cell, now);
}

void model_expire(ModelTable *table, int64_t now)
{
    for (ModelFamily *family = table->families; family < table->families + MODEL_FAMILIES;
         family++) {
        for (size_t row = 0; row < MODEL_ROWS; row++) {
            for (size_t qualifier = 0; qualifier < MODEL_QUALIFIERS; qualifier++)
                trim(&family->options, &family->cells[row][qualifier], now);
        }
    }
}

static void describe_cell(const Cell *cell, bool keys_only, Buffer *out)
{
    encode64(out, cell->starts_row);
    encode_slice(out, cell->row);
    if (keys_only)
        return;
    encode_slice(out, cell->family);
    encode_slice(out, cell->qualifier);
    encode_slice(out, cell->value);
    encode64(out, (uint64_t)cell->time);
    encode64(out, cell->verbatim);
}

int describe_scan(Scanner *scanner, bool keys_only, Buffer *out)
{
    Cell cell;
    int result = 0;
    while ((result = scanner_next(scanner, &cell)) > 0)
        describe_cell(&cell, keys_only, out);
    scanner_close(scanner);
    return result;
}

size_t model_number(Slice name, Slice (*name_of)(size_t number))
{
    size_t number = 0;
    while (!slice_equal(name_of(number), name))
        number++;
    return number;
}

static bool condition_holds(const ModelTable *table, size_t row, const Condition *condition)
{
    const ModelCell *slot = &table->families[model_number(condition->family, model_family)]
                                 .cells[row][model_number(condition->qualifier, model_qualifier)];
    Cell cell;
    model_value(slot->versions[0].seed, &cell);
    return slot->count && condition_test(condition, cell.value) > 0;
}

/* The order of scans: salt is hidden from it, but hash and reverse are not. */
static int compare_keys(KeyLayout layout, Slice a, Slice b)
{
    if (layout.kind == LAYOUT_PLAIN || layout.kind == LAYOUT_SALT)
        return slice_compare(a, b);
    Buffer first = {0};
    Buffer second = {0};
    int order =
        slice_compare(layout_store_key(layout, a, &first), layout_store_key(layout, b, &second));
    buffer_free(&first);
    buffer_free(&second);
    return order;
}

static bool row_is_wanted(const ModelTable *table, const Scan *scan, size_t row)
{
    Slice key = model_row(row);
    int order = compare_keys(table->layout, key, scan->after);
    bool wanted = key_range_contains(scan->range, key) && slice_starts_with(key, scan->prefix) &&
                  (!scan->after.len || (scan->reverse ? order < 0 : order > 0)) &&
                  (!scan->match || pattern_match(scan->match, key) > 0);
    for (size_t i = 0; i < scan->condition_count; i++)
        wanted = wanted && condition_holds(table, row, &scan->conditions[i]);
    return wanted;
}

static bool column_is_wanted(const Scan *scan, Slice family, Slice qualifier)
{
    bool wanted = !scan->column_count;
    for (const Column *column = scan->columns;
         column && column < scan->columns + scan->column_count; column++) {
        wanted |= slice_equal(column->family, family) &&
                  (column->whole_family || slice_equal(column->qualifier, qualifier));
    }
    return wanted && slice_compare(qualifier, scan->first_qualifier) >= 0;
}

/* A version that a scan reads. */
typedef struct Hit {
    size_t row;
    size_t family;
    size_t qualifier;
    size_t version;
    bool starts_row;
} Hit;

typedef VECTOR(Hit) Hits;

static bool find_in_row(const ModelTable *table, const Scan *scan, size_t row, Hits *hits)
{
    size_t had = hits->count;
    for (size_t column = 0; column < (size_t)MODEL_FAMILIES * MODEL_QUALIFIERS; column++) {
        Hit hit = {row, column / MODEL_QUALIFIERS, column % MODEL_QUALIFIERS, 0, false};
        const ModelCell *cell = &table->families[hit.family].cells[row][hit.qualifier];
        if (!cell->count ||
            !column_is_wanted(scan, model_family(hit.family), model_qualifier(hit.qualifier)))
            continue;
        for (uint32_t left = MAX(scan->versions, 1); left && hit.version < cell->count;
             hit.version++) {
            int64_t time = cell->versions[hit.version].time;
            if (time >= scan->from && (!scan->to || time < scan->to)) {
                hit.starts_row = hits->count == had;
                vector_push(hits, hit);
                left--;
            }
        }
    }
    return hits->count > had;
}

static size_t order_rows(const ModelTable *table, const Scan *scan, size_t rows[MODEL_ROWS])
{
    if (scan->rows) {
        for (size_t i = 0; i < scan->row_count; i++)
            rows[i] = model_number(scan->rows[i], model_row);
        return scan->row_count;
    }
    for (size_t row = 0; row < MODEL_ROWS; row++) {
        size_t at = row;
        for (; at > 0 && (compare_keys(table->layout, model_row(row), model_row(rows[at - 1])) <
                          0) != scan->reverse;
             at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
    return MODEL_ROWS;
}

static Hits find_hits(const ModelTable *table, const Scan *scan)
{
    size_t rows[MODEL_ROWS];
    size_t count = order_rows(table, scan, rows);
    Hits hits = {0};
    uint64_t found = 0;
    for (size_t i = 0; i < count && (!scan->limit || found < scan->limit); i++)
        found += row_is_wanted(table, scan, rows[i]) && find_in_row(table, scan, rows[i], &hits);
    return hits;
}

void model_scan(const ModelTable *table, const Scan *scan, Buffer *out)
{
    Hits hits = find_hits(table, scan);
    for (size_t i = 0; i < hits.count; i++) {
        Hit hit = hits.items[i];
        ModelVersion version =
            table->families[hit.family].cells[hit.row][hit.qualifier].versions[hit.version];
        Cell cell = {.row = model_row(hit.row),
                     .family = model_family(hit.family),
                     .qualifier = model_qualifier(hit.qualifier),
                     .time = version.time,
                     .starts_row = hit.starts_row};
        model_value(version.seed, &cell);
        if (hit.starts_row || !scan->keys_only)
            describe_cell(&cell, scan->keys_only, out);
    }
    vector_free(&hits);
}

uint64_t model_delete_matching(ModelTable *table, const Scan *scan)
{
    Scan reading = *scan;
    reading.versions = scan->versions ? scan->versions : VERSIONS_ALL;
    Hits hits = find_hits(table, &reading);
    uint64_t rows = 0;
    for (size_t i = hits.count; i > 0; i--) {
        Hit hit = hits.items[i - 1];
        ModelCell *cell = &table->families[hit.family].cells[hit.row][hit.qualifier];
        cell->count--;
        for (size_t version = hit.version; version < cell->count; version++)
            cell->versions[version] = cell->versions[version + 1];
        rows += hit.starts_row;
    }
    vector_free(&hits);
    return rows;
}
