/* The scanner: from pages of rows to the cells that a scan yields. */
#include "engine/base/error.h"
#include "engine/hbase/marks.h"
#include "engine/hbase/pages.h"
#include "engine/hbase/wide_row.h"

typedef struct HbaseScanner {
    Scanner scanner;
    Reading reading;
    Pages pages;
    WideRow wide;
    bool in_wide_row;
    bool row_started;
    Cells cells; /* those that are ready to be yielded */
    uint64_t rows_left;
} HbaseScanner;

/* These two return 1 even if they make no cell ready; 0 is the end of the scan. */
static int next_row(HbaseScanner *own)
{
    PageRow row;
    int result = own->rows_left ? pages_next(&own->pages, &row) : 0;
    if (result <= 0)
        return result;
    own->row_started = false;
    if (!row.whole) {
        result = wide_row_begin(&own->wide, &own->reading, row.key);
        own->in_wide_row = result > 0;
    } else if ((result = reading_test_conditions(&own->reading, row.cells)) > 0) {
        if (own->reading.with_marks)
            marks_apply(cells_of_family(row.cells, MARKS_FAMILY), row.cells);
        own->cells = reading_select(&own->reading, row.cells);
    }
    return result < 0 ? result : 1;
}

static int next_piece(HbaseScanner *own)
{
    int result = wide_row_next(&own->wide, &own->cells);
    own->in_wide_row = result > 0;
    return result < 0 ? result : 1;
}

static int next_cell(Scanner *scanner, Cell *cell)
{
    HbaseScanner *own = CONTAINER_OF(scanner, HbaseScanner, scanner);
    while (!own->cells.count) {
        int result = own->in_wide_row ? next_piece(own) : next_row(own);
        if (result <= 0)
            return result;
    }
    *cell = *own->cells.items++;
    own->cells.count--;
    cell->time = time_from_hbase(cell->time);
    cell->starts_row = !own->row_started;
    own->rows_left -= cell->starts_row;
    own->row_started = true;
    if (own->reading.scan.keys_only) {
        own->cells.count = 0;
        own->in_wide_row = false;
    }
    return 1;
}

static void close_scanner(Scanner *scanner)
{
    HbaseScanner *own = CONTAINER_OF(scanner, HbaseScanner, scanner);
    wide_row_free(&own->wide);
    pages_deinit(&own->pages);
    reading_deinit(&own->reading);
    table_release(&own->reading.table->table);
    free(own);
}

int hbase_scan(HbaseTable *table, const Scan *scan, Scanner **scanner)
{
    HbaseScanner *own = NEW(HbaseScanner);
    own->scanner = (Scanner){next_cell, close_scanner};
    own->rows_left = scan->limit ? scan->limit : UINT64_MAX;
    table_retain(&table->table);
    int result = reading_init(&own->reading, table, scan);
    pages_init(&own->pages, &own->reading);
    if (result < 0)
        close_scanner(&own->scanner);
    else
        *scanner = &own->scanner;
    return result;
}
