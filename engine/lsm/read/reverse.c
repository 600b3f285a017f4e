/*
 * Sources only read forward, so a reverse scan steps back about a block at a time. Each step has
 * a key, the pivot. The rows after the pivot fit in a block of each source, so they are read into
 * memory and given out last first. The pivot's own row may be of any size, so it is streamed.
 */
#include "engine/lsm/read/reverse.h"

#include "engine/lsm/read/row_reader.h"

typedef struct ReverseScanner {
    Scanner scanner;
    RowReader rows;
    uint64_t rows_left;
    Buffer start;
    Buffer stop; /* of what has not been stepped over yet */
    bool at_start;

    VECTOR(Cell) cells; /* of the window; their keys and values are in `bytes`, in order */
    Buffer bytes;
    size_t row_begin; /* the window's cells that are being given out... */
    size_t row_next;
    size_t row_end;

    Buffer pivot;
    enum { PIVOT_DONE, PIVOT_WAITING, PIVOT_STREAMING } pivot_state;
} ReverseScanner;

static Slice take(const char **bytes, size_t len)
{
    *bytes += len;
    return (Slice){*bytes - len, len};
}

static int fill_window(ReverseScanner *reverse, KeyRange range)
{
    reverse->cells.count = reverse->bytes.len = 0;
    Cell cell;
    int result = row_reader_seek(&reverse->rows, range);
    while (result >= 0 && (result = row_reader_next(&reverse->rows, &cell)) > 0) {
        if (reverse->rows.keys_only)
            cell.value = SLICE_EMPTY;
        buffer_append(&reverse->bytes, cell.row);
        buffer_append(&reverse->bytes, cell.qualifier);
        buffer_append(&reverse->bytes, cell.value);
        vector_push(&reverse->cells, cell);
    }
    const char *bytes = reverse->bytes.data;
    for (size_t i = 0; i < reverse->cells.count; i++) {
        Cell *kept = &reverse->cells.items[i];
        kept->row = take(&bytes, kept->row.len);
        kept->qualifier = take(&bytes, kept->qualifier.len);
        kept->value = take(&bytes, kept->value.len);
    }
    reverse->row_begin = reverse->row_next = reverse->row_end = reverse->cells.count;
    return result;
}

static int step_back(ReverseScanner *reverse)
{
    int result =
        row_reader_step_back(&reverse->rows, buffer_slice(&reverse->stop), &reverse->pivot);
    if (result < 0)
        return result;
    Slice pivot = buffer_slice(&reverse->pivot);
    KeyRange window = {buffer_slice(&reverse->start), buffer_slice(&reverse->stop)};
    reverse->at_start = !pivot.len || slice_compare(pivot, window.start) < 0;
    if (reverse->at_start)
        return fill_window(reverse, window);

    Buffer after = {0};
    key_successor(pivot, &after);
    result = fill_window(reverse, (KeyRange){buffer_slice(&after), window.stop});
    buffer_free(&after);
    buffer_assign(&reverse->stop, pivot);
    reverse->pivot_state = PIVOT_WAITING;
    return result;
}

static void enter_previous_row(ReverseScanner *reverse)
{
    reverse->row_end = reverse->row_begin;
    while (!reverse->cells.items[--reverse->row_begin].starts_row)
        continue;
    reverse->row_next = reverse->row_begin;
}

/* The next cell of the row that is being given out, if there is one. */
static int continue_row(ReverseScanner *reverse, Cell *cell)
{
    if (reverse->row_next < reverse->row_end) {
        *cell = reverse->cells.items[reverse->row_next++];
        return 1;
    }
    if (reverse->pivot_state != PIVOT_STREAMING)
        return 0;
    int result = row_reader_next(&reverse->rows, cell);
    if (result == 0)
        reverse->pivot_state = PIVOT_DONE;
    return result;
}

static int reverse_next(Scanner *scanner, Cell *cell)
{
    ReverseScanner *reverse = CONTAINER_OF(scanner, ReverseScanner, scanner);
    int result = 0;
    while (result == 0 && (result = continue_row(reverse, cell)) == 0 && reverse->rows_left) {
        if (reverse->row_begin) {
            enter_previous_row(reverse);
        } else if (reverse->pivot_state == PIVOT_WAITING) {
            reverse->pivot_state = PIVOT_STREAMING;
            result = row_reader_look_up(&reverse->rows, buffer_slice(&reverse->pivot));
        } else if (!reverse->at_start) {
            result = step_back(reverse);
        } else {
            return 0;
        }
    }
    if (result > 0)
        reverse->rows_left -= cell->starts_row;
    return result;
}

static void reverse_close(Scanner *scanner)
{
    ReverseScanner *reverse = CONTAINER_OF(scanner, ReverseScanner, scanner);
    row_reader_free(&reverse->rows);
    vector_free(&reverse->cells);
    buffer_free(&reverse->start);
    buffer_free(&reverse->stop);
    buffer_free(&reverse->bytes);
    buffer_free(&reverse->pivot);
    free(reverse);
}

int reverse_scan(LsmSnapshot *snapshot, const Scan *scan, Scanner **scanner)
{
    ReverseScanner *reverse = NEW(ReverseScanner);
    reverse->scanner = (Scanner){reverse_next, reverse_close};
    reverse->rows_left = scan->limit ? scan->limit : UINT64_MAX;
    KeyRange range = scan_range(scan, &reverse->pivot);
    reverse->start = buffer_of(range.start);
    reverse->stop = buffer_of(range.stop);
    reverse->at_start = key_range_is_empty(range);

    int result = row_reader_init(&reverse->rows, snapshot, scan);
    if (result < 0)
        reverse_close(&reverse->scanner);
    else
        *scanner = &reverse->scanner;
    return result;
}
