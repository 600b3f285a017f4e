/* Forward scans, and lookups of a list of rows. */
#include "engine/lsm/operations.h"
#include "engine/lsm/read/reverse.h"
#include "engine/lsm/read/row_reader.h"

enum { SCREEN_MIN = 4 };

typedef struct ForwardScanner {
    Scanner scanner;
    RowReader rows;
    KeyRange range;
    Buffer range_storage;
    const Slice *keys; /* the rows still to be looked up */
    size_t key_count;
    Screen screen;     /* its last rows are the first of `keys`... */
    size_t screened;   /* ...this many */
    size_t unscreened; /* lookups to make before screening is tried again */
} ForwardScanner;

static ForwardScanner *forward_of(Scanner *scanner)
{
    return CONTAINER_OF(scanner, ForwardScanner, scanner);
}

static int range_next(Scanner *scanner, Cell *cell)
{
    return row_reader_next(&forward_of(scanner)->rows, cell);
}

/* Screening pays where rows are absent, so it rests for a while where most are not. */
static int screen_ahead(ForwardScanner *forward)
{
    int result =
        row_reader_screen(&forward->rows, forward->keys, forward->key_count, &forward->screen);
    forward->screened = forward->screen.count;
    size_t possible = 0;
    for (size_t i = 0; i < forward->screen.count; i++)
        possible += forward->screen.possible[i];
    forward->unscreened = possible > SCREEN_ROWS * 3 / 4 ? 16 * SCREEN_ROWS : 0;
    return result;
}

static int look_up_next_key(ForwardScanner *forward)
{
    if (!forward->screened && !forward->unscreened && forward->key_count >= SCREEN_MIN)
        return screen_ahead(forward);
    bool possible = true;
    if (forward->screened)
        possible = forward->screen.possible[forward->screen.count - forward->screened--];
    else if (forward->unscreened)
        forward->unscreened--;

    Slice key = *forward->keys++;
    forward->key_count--;
    if (!key_range_contains(forward->range, key))
        return 0;
    if (possible)
        return row_reader_look_up(&forward->rows, key);
    row_reader_count(&forward->rows, key);
    return 0;
}

static int lookup_next(Scanner *scanner, Cell *cell)
{
    ForwardScanner *forward = forward_of(scanner);
    int result = 0;
    while (result == 0 && (result = row_reader_next(&forward->rows, cell)) == 0 &&
           forward->key_count && forward->rows.rows_left)
        result = look_up_next_key(forward);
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
