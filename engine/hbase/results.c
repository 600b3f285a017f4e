#include "engine/hbase/results.h"

#include "engine/hbase/rpc.h"

/* The fields of a TResult, then of a TColumnValue. */
enum { RESULT_ROW = 1, RESULT_CELLS = 2, RESULT_STALE = 3, RESULT_PARTIAL = 4 };
enum { CELL_FAMILY = 1, CELL_QUALIFIER = 2, CELL_VALUE = 3, CELL_TIME = 4, CELL_TYPE = 6 };

/* With no qualifier, compares the family alone. */
static int compare_column(const Cell *cell, Slice family, const Slice *qualifier)
{
    int order = slice_compare(cell->family, family);
    return order || !qualifier ? order : slice_compare(cell->qualifier, *qualifier);
}

static Cells find_cells(Cells cells, Slice family, const Slice *qualifier)
{
    size_t first = 0;
    for (size_t end = cells.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_column(&cells.items[middle], family, qualifier) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t end = first;
    while (end < cells.count && compare_column(&cells.items[end], family, qualifier) == 0)
        end++;
    return (Cells){end > first ? cells.items + first : NULL, end - first};
}

Cells cells_of_family(Cells cells, Slice family)
{
    return find_cells(cells, family, NULL);
}

Cells cells_of_column(Cells cells, Slice family, Slice qualifier)
{
    return find_cells(cells, family, &qualifier);
}

static Cell decode_cell(Decoder *in, Slice row)
{
    Cell cell = {.row = row};
    for (ThriftField field; (field = thrift_field(in));) {
        switch (field) {
        case THRIFT_FIELD(CELL_FAMILY, THRIFT_BYTES):
            cell.family = thrift_bytes(in);
            break;
        case THRIFT_FIELD(CELL_QUALIFIER, THRIFT_BYTES):
            cell.qualifier = thrift_bytes(in);
            break;
        case THRIFT_FIELD(CELL_VALUE, THRIFT_BYTES):
            cell.value = thrift_bytes(in);
            break;
        case THRIFT_FIELD(CELL_TIME, THRIFT_I64):
            cell.time = thrift_i64(in);
            break;
        case THRIFT_FIELD(CELL_TYPE, THRIFT_BYTE):
            thrift_byte(in);
            break;
        default:
            thrift_skip(in, field);
        }
    }
    return cell;
}

static ResultRow decode_row(Results *results, Decoder *in)
{
    ResultRow row = {.first = results->cells.count};
    for (ThriftField field; (field = thrift_field(in));) {
        switch (field) {
        case THRIFT_FIELD(RESULT_ROW, THRIFT_BYTES):
            row.key = thrift_bytes(in);
            break;
        case THRIFT_FIELD(RESULT_CELLS, THRIFT_LIST):
            for (size_t left = thrift_list(in, THRIFT_STRUCT); left && !in->failed; left--) {
                if (!row.key.len)
                    decoder_fail(in);
                vector_push(&results->cells, decode_cell(in, row.key));
            }
            break;
        case THRIFT_FIELD(RESULT_STALE, THRIFT_BOOL):
            thrift_byte(in);
            break;
        case THRIFT_FIELD(RESULT_PARTIAL, THRIFT_BOOL):
            row.partial = thrift_byte(in);
            break;
        default:
            thrift_skip(in, field);
        }
    }
    row.count = results->cells.count - row.first;
    return row;
}

int results_decode(Results *results, Decoder *in)
{
    results->rows.count = results->cells.count = 0;
    for (size_t left = thrift_list(in, THRIFT_STRUCT); left && !in->failed; left--)
        vector_push(&results->rows, decode_row(results, in));
    return rpc_check_decoded(in);
}

void results_free(Results *results)
{
    vector_free(&results->rows);
    vector_free(&results->cells);
}
