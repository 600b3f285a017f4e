#include "fs/tables/scan/records.h"

#include "engine/base/error.h"

#define ROW_BYTES_MAX (4 * (size_t)VALUE_MAX)

void cell_list_add(CellList *list, const Cell *cell)
{
    const Cell *last = list->cells.count ? &list->cells.items[list->cells.count - 1] : NULL;
    Cell copy = *cell;
    copy.row =
        last && slice_equal(last->row, cell->row) ? last->row : arena_copy(&list->bytes, cell->row);
    copy.family = arena_copy(&list->bytes, cell->family);
    copy.qualifier = arena_copy(&list->bytes, cell->qualifier);
    copy.value = arena_copy(&list->bytes, cell->value);
    vector_push(&list->cells, copy);
}

void cell_list_clear(CellList *list)
{
    list->cells.count = 0;
    arena_reset(&list->bytes);
}

void cell_list_free(CellList *list)
{
    vector_free(&list->cells);
    arena_free(&list->bytes);
}

typedef struct ListScanner {
    Scanner scanner;
    const CellList *list;
    size_t next;
} ListScanner;

static int next_listed(Scanner *scanner, Cell *cell)
{
    ListScanner *self = CONTAINER_OF(scanner, ListScanner, scanner);
    if (self->next == self->list->cells.count)
        return 0;
    *cell = self->list->cells.items[self->next++];
    return 1;
}

static void close_listed(Scanner *scanner)
{
    free(CONTAINER_OF(scanner, ListScanner, scanner));
}

Scanner *cell_list_scan(const CellList *list)
{
    ListScanner *self = NEW(ListScanner);
    *self = (ListScanner){{next_listed, close_listed}, list, 0};
    return &self->scanner;
}

int cell_compare_columns(const void *first, const void *second)
{
    const Cell *a = first;
    const Cell *b = second;
    int order = slice_compare(a->family, b->family);
    if (!order)
        order = slice_compare(a->qualifier, b->qualifier);
    return order ? order : (a->time < b->time) - (a->time > b->time);
}

typedef struct TimeScanner {
    Scanner scanner;
    Scanner *cells;
    Cell ahead; /* the first of the next row */
    bool has_ahead;
    bool started;
    CellList row;
    size_t next;
} TimeScanner;

static int compare_times(const void *first, const void *second)
{
    const Cell *a = first;
    const Cell *b = second;
    return a->time != b->time ? (a->time < b->time ? 1 : -1) : cell_compare_columns(a, b);
}

static int read_row(TimeScanner *self)
{
    int result = self->started ? self->has_ahead : scanner_next(self->cells, &self->ahead);
    self->started = true;
    self->next = 0;
    cell_list_clear(&self->row);
    while (result > 0 && (!self->row.cells.count || !self->ahead.starts_row)) {
        if (self->row.bytes.bytes + self->row.cells.count * sizeof(Cell) > ROW_BYTES_MAX)
            return error_set(E2BIG,
                             "a row's versions are too large to group by time; read scan.tsv");
        cell_list_add(&self->row, &self->ahead);
        result = scanner_next(self->cells, &self->ahead);
    }
    self->has_ahead = result > 0;
    vector_sort(&self->row.cells, compare_times);
    return result;
}

static int next_by_time(Scanner *scanner, Cell *cell)
{
    TimeScanner *self = CONTAINER_OF(scanner, TimeScanner, scanner);
    if (self->next == self->row.cells.count) {
        int result = read_row(self);
        if (result < 0 || !self->row.cells.count)
            return result;
    }
    *cell = self->row.cells.items[self->next];
    cell->starts_row = !self->next || self->row.cells.items[self->next - 1].time != cell->time;
    self->next++;
    return 1;
}

static void close_by_time(Scanner *scanner)
{
    TimeScanner *self = CONTAINER_OF(scanner, TimeScanner, scanner);
    scanner_close(self->cells);
    cell_list_free(&self->row);
    free(self);
}

Scanner *scanner_group_by_time(Scanner *cells)
{
    TimeScanner *self = NEW(TimeScanner);
    self->scanner = (Scanner){next_by_time, close_by_time};
    self->cells = cells;
    return &self->scanner;
}
