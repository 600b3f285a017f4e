#include "engine/hbase/wide_row.h"

#include "engine/base/error.h"
#include "engine/hbase/marks.h"

enum { PIECE_LEAST = 8, PIECE_FIRST = 256, PIECE_MAX = 16384, PIECE_GROWTH = 8 };

#define PIECE_BYTES MIB

int wide_row_begin(WideRow *row, const Reading *reading, Slice key)
{
    row->reading = reading;
    row->key = key;
    row->column = 0;
    row->size = PIECE_FIRST;
    row->least = PIECE_LEAST;
    buffer_assign(&row->resume, reading->scan.first_qualifier);
    if (!reading->tested.count)
        return 1;

    RowQuery query = {0};
    Cells tested;
    row_query_add_columns(&query, reading->tested.items, reading->tested.count);
    int result = lookup_row(&row->cells, reading->table, key, &query, &tested);
    row_query_free(&query);
    return result < 0 ? result : reading_test_conditions(reading, tested);
}

static RowQuery versions_query(const Reading *reading)
{
    return (RowQuery){.versions = reading->scan.versions, .from = reading->from, .to = reading->to};
}

/* How many of the reading's columns, from the present one on, are in its family. */
static size_t family_span(const WideRow *row)
{
    const Column *first = &row->reading->columns.items[row->column];
    size_t count = 1;
    while (row->column + count < row->reading->columns.count &&
           slice_equal(first[count].family, first->family))
        count++;
    return count;
}

static int fetch_piece(WideRow *row, Cells *cells)
{
    const Reading *reading = row->reading;
    RowQuery query = versions_query(reading);
    query.cell_limit = row->size;
    row_query_add_columns(&query, &reading->columns.items[row->column], family_span(row));
    if (row->resume.len)
        filters_add_qualifiers(&query.filters, buffer_slice(&row->resume), SLICE_EMPTY);
    int result = lookup_row(&row->cells, reading->table, row->key, &query, cells);
    row_query_free(&query);
    return result;
}

static int apply_marks(WideRow *row, Cells cells)
{
    Buffer first = {0};
    Buffer last = {0};
    mark_qualifier(cells.items[0].family, cells.items[0].qualifier, &first);
    mark_qualifier(cells.items[0].family, cells.items[cells.count - 1].qualifier, &last);
    RowQuery query = versions_query(row->reading);
    row_query_add_columns(&query, &(Column){MARKS_FAMILY, .whole_family = true}, 1);
    filters_add_qualifiers(&query.filters, buffer_slice(&first), buffer_slice(&last));
    Cells marks;
    int result = lookup_row(&row->marks, row->reading->table, row->key, &query, &marks);
    marks_apply(marks, cells);
    row_query_free(&query);
    buffer_free(&first);
    buffer_free(&last);
    return result;
}

/* Ends a full piece with a whole column, notes where the next begins, and sizes that. */
static void cut_piece(WideRow *row, Cells *cells)
{
    const Cell *last = &cells->items[cells->count - 1];
    size_t versions = cells_of_column(*cells, last->family, last->qualifier).count;
    size_t fitting = PIECE_BYTES * cells->count / row->cells.rpc.reply.len;
    row->size = (uint32_t)MAX(MIN(MIN(fitting, PIECE_MAX), cells->count * PIECE_GROWTH), 1);
    if (versions >= row->reading->scan.versions) {
        key_successor(last->qualifier, &row->resume);
        row->least = PIECE_LEAST;
    } else {
        buffer_assign(&row->resume, last->qualifier);
        cells->count -= versions;
        row->least = MAX(PIECE_LEAST, (uint32_t)versions * 2);
        row->size = MAX(row->size, (uint32_t)versions * 2);
    }
}

int wide_row_next(WideRow *row, Cells *cells)
{
    const Reading *reading = row->reading;
    if (row->column == reading->columns.count)
        return 0;
    int result = fetch_piece(row, cells);
    if (result == -EMSGSIZE && row->size > row->least) {
        row->size = row->least;
        result = fetch_piece(row, cells);
    }
    if (result == -EMSGSIZE)
        return error_wrap(
            result, "the row %s must be read with fewer versions= or columns=", QUOTE(row->key));
    if (result < 0)
        return result;

    if (cells->count >= row->size) {
        cut_piece(row, cells);
    } else {
        row->column += family_span(row);
        row->least = PIECE_LEAST;
        buffer_assign(&row->resume, reading->scan.first_qualifier);
    }
    result = reading->with_marks && cells->count ? apply_marks(row, *cells) : 0;
    return result < 0 ? result : 1;
}

void wide_row_free(WideRow *row)
{
    buffer_free(&row->resume);
    lookup_free(&row->cells);
    lookup_free(&row->marks);
}
