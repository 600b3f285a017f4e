#include "tsdb/storage/journal.h"

#include "engine/base/error.h"
#include "tsdb/storage/keys.h"

enum { KEY_SIZE = 8 };

static Slice key_of(char key[KEY_SIZE], uint64_t number)
{
    return slice_between(key, key_store(key, number, KEY_SIZE));
}

int journal_put(Batch *batch, uint64_t number, Slice rows)
{
    char key[KEY_SIZE];
    return batch_put(batch, &(Cell){.row = key_of(key, number),
                                    .family = JOURNAL_FAMILY,
                                    .value = rows,
                                    .time = TIME_AUTO});
}

int journal_trim(Database *database, uint64_t start, uint64_t stop)
{
    enum { CHEAPER_THAN_ERASING = 4096 };
    char key[KEY_SIZE];
    if (stop - start > CHEAPER_THAN_ERASING)
        return database_erase(database, JOURNAL_FAMILY, (KeyRange){.stop = key_of(key, stop)});
    Batch batch = {0};
    int result = 0;
    for (uint64_t number = start; result == 0 && number < stop; number++)
        result = batch_delete_cell(&batch, key_of(key, number), JOURNAL_FAMILY, SLICE_EMPTY);
    if (result == 0 && batch.count)
        result = database_write(database, &batch);
    batch_free(&batch);
    return result;
}

static int damaged(void)
{
    return error_set(EIO, "the journal of points is damaged; restore the store from a backup");
}

int journal_replay_cell(Slice rows, Catalog *catalog, Head *head, int64_t now)
{
    for (Slice rest = rows; rest.len; rest = slice_skip(rest, row_size(rest.data))) {
        Series *series;
        FieldMask fields;
        if (!row_check(rest, catalog, &series, &fields) || head->rows.len > UINT32_MAX - rest.len)
            return damaged();
        RowEffect effect = series_take_row(series, row_time(rest.data), fields);
        head_append(head, catalog, slice_head(rest, row_size(rest.data)), &effect, now);
    }
    return 0;
}

int journal_replay(Snapshot *snapshot, uint64_t start, Catalog *catalog, Head *head, int64_t now)
{
    char key[KEY_SIZE];
    Column column = {.family = JOURNAL_FAMILY, .whole_family = true};
    Scan scan = {.range.start = key_of(key, start), .columns = &column, .column_count = 1};
    Scanner *scanner = NULL;
    int result = snapshot_scan(snapshot, &scan, &scanner);
    head->journal_end = start;
    Cell cell;
    while (result == 0 && (result = scanner_next(scanner, &cell)) > 0) {
        if (cell.row.len != KEY_SIZE) {
            result = damaged();
            break;
        }
        head->journal_end = key_load(cell.row.data, KEY_SIZE) + 1;
        result = journal_replay_cell(cell.value, catalog, head, now);
    }
    scanner_close(scanner);
    return result;
}
