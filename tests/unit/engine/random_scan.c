#include "tests/unit/engine/random_scan.h"

#include "tests/unit/unit.h"

size_t random_family(Random *random, const ModelTable *table)
{
    for (;;) {
        size_t family = random_below(random, MODEL_FAMILIES);
        if (table->families[family].declared)
            return family;
    }
}

size_t random_qualifier(Random *random)
{
    return random_below(random, random_one_in(random, 4) ? MODEL_QUALIFIERS : 4);
}

static Slice random_row(Random *random)
{
    return model_row(random_below(random, MODEL_ROWS));
}

/* A row, the beginning of one, or nothing. */
static Slice random_bound(Random *random, uint64_t odds)
{
    if (!random_one_in(random, odds))
        return SLICE_EMPTY;
    Slice row = random_row(random);
    return random_one_in(random, 2) ? row : slice_head(row, 1 + random_below(random, row.len));
}

KeyRange random_range(Random *random)
{
    Slice start = random_bound(random, 2);
    return (KeyRange){start, random_bound(random, 2)};
}

int64_t random_time(Random *random, int64_t now)
{
    int64_t step = 5 * SECOND;
    int64_t ahead = random_one_in(random, 30) ? 3 : 0;
    return (now / step + ahead - (int64_t)random_below(random, 12)) * step;
}

static void choose_rows(RandomScan *made, Random *random, const ModelTable *table)
{
    Scan *scan = &made->scan;
    if (table->layout.kind == LAYOUT_PLAIN || table->layout.kind == LAYOUT_SALT) {
        scan->range = random_range(random);
        scan->prefix = random_bound(random, 5);
    }
    if (random_one_in(random, 4)) {
        scan->rows = made->rows;
        scan->row_count = random_below(random, COUNT_OF(made->rows) + 1);
        for (size_t i = 0; i < scan->row_count; i++)
            made->rows[i] = random_row(random);
    } else {
        scan->after = random_bound(random, 5);
        scan->reverse = random_one_in(random, 3);
    }
    if (random_one_in(random, 6)) {
        assert_ok(
            pattern_compile(random_one_in(random, 2) ? SLICE("^k.*1") : SLICE("2$"), &made->match));
        scan->match = made->match;
    }
    scan->limit = random_one_in(random, 3) ? 1 + random_below(random, 6) : 0;
}

static void choose_columns(RandomScan *made, Random *random, const ModelTable *table)
{
    Scan *scan = &made->scan;
    scan->columns = made->columns;
    while (scan->column_count < COUNT_OF(made->columns) && random_one_in(random, 2)) {
        Column *column = &made->columns[scan->column_count++];
        column->family = model_family(random_family(random, table));
        column->qualifier = model_qualifier(random_qualifier(random));
        column->whole_family = random_one_in(random, 3);
    }
    scan->conditions = made->conditions;
    while (scan->condition_count < COUNT_OF(made->conditions) && random_one_in(random, 4)) {
        Condition *condition = &made->conditions[scan->condition_count++];
        condition->family = model_family(random_family(random, table));
        condition->qualifier = model_qualifier(random_below(random, 4));
        condition->comparison = (Comparison)random_below(random, COMPARE_MATCH);
        condition->operand = SLICE("2");
    }
    if (random_one_in(random, 8))
        scan->first_qualifier = model_qualifier(random_below(random, MODEL_QUALIFIERS));
}

void random_scan_init(RandomScan *made, Random *random, const ModelTable *table, int64_t now)
{
    *made = (RandomScan){0};
    choose_rows(made, random, table);
    choose_columns(made, random, table);
    Scan *scan = &made->scan;
    scan->versions = random_one_in(random, 3) ? VERSIONS_ALL : (uint32_t)random_below(random, 3);
    scan->from = random_one_in(random, 5) ? random_time(random, now) : 0;
    scan->to = random_one_in(random, 5) ? random_time(random, now) : 0;
    scan->keys_only = random_one_in(random, 5);
}

void random_scan_free(RandomScan *made)
{
    pattern_free(made->match);
}
