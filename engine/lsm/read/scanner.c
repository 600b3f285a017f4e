/* Forward scans, and lookups of a list of rows. */
#include "engine/lsm/operations.h"
#include "engine/lsm/read/reverse.h"
#include "engine/lsm/read/row_reader.h"

typedef struct ForwardScanner {
    Scanner scanner;
    RowReader rows;
    KeyRange range;
    Buffer range_storage;
    const Slice *keys; /* the rows still to be looked up */
    size_t key_count;
} ForwardScanner;

static ForwardScanner *forward_of(Scanner *scanner)
{
    return CONTAINER_OF(scanner, ForwardScanner, scanner);
}

static int range_next(Scanner *scanner, Cell *cell)
{
    return row_reader_next(&forward_of(scanner)->rows, cell);
}

static int lookup_next(Scanner *scanner, Cell *cell)
{
    ForwardScanner *forward = forward_of(scanner);
    int result = 0;
    while (result == 0 && (result = row_reader_next(&forward->rows, cell)) == 0 &&
           forward->key_count && forward->rows.rows_left) {
        Slice key = *forward->keys++;
        forward->key_count--;
        if (key_range_contains(forward->range, key))
            result = row_reader_look_up(&forward->rows, key);
    }
    return result;
}

static void forward_close(Scanner *scanner)
{
    ForwardScanner *forward = forward_of(scanner);
    row_reader_free(&forward->rows);
    buffer_free(&forward->range_storage);
    free(forward);
}

int lsm_scan(Snapshot *base, const Scan *scan, Scanner **scanner)
{
    if (scan->reverse && !scan->rows)
        return reverse_scan(lsm_snapshot_of(base), scan, scanner);

    ForwardScanner *forward = memory_alloc(sizeof *forward);
    *forward = (ForwardScanner){.scanner = {scan->rows ? lookup_next : range_next, forward_close},
                                .keys = scan->rows,
                                .key_count = scan->row_count};
    forward->range = scan_range(scan, &forward->range_storage);
    int result = row_reader_init(&forward->rows, lsm_snapshot_of(base), scan);
    if (scan->limit)
        forward->rows.rows_left = scan->limit;
    if (result == 0 && !scan->rows && !key_range_is_empty(forward->range))
        result = row_reader_seek(&forward->rows, forward->range);
    if (result < 0)
        forward_close(&forward->scanner);
    else
        *scanner = &forward->scanner;
    return result;
}
