/* The commands of a table's `ctl`. */
#include "fs/tables/families.h"
#include "fs/tables/probe.h"
#include "fs/tables/table_directory.h"
#include "fs/tables/table_files.h"
#include "fs/tables/table_view.h"
#include "fs/text/number.h"

/* A range of more rows than this is erased, which costs a flush, rather than deleted by row. */
enum { ERASE_ROWS_MIN = 10000 };

static int run_flush(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return table_flush(table_of(file));
}

static int run_compact(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return table_compact(table_of(file), COMPACT_MINOR);
}

static int run_compact_major(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return table_compact(table_of(file), COMPACT_MAJOR);
}

static int run_split(Node *file, const Slice *words, size_t count)
{
    View storage = {0};
    Slice *keys = NEW_ARRAY(Slice, count + 1);
    for (size_t i = 0; i < count; i++)
        keys[i] = view_decode(&storage, words[i]);
    int result = table_split(table_of(file), keys, count);
    free(keys);
    view_free(&storage);
    return result;
}

/* Keys whose digits are spread evenly over an alphabet. */
typedef struct KeySpread {
    const char *name;
    const char *digits; /* NULL for all bytes */
    unsigned base;
} KeySpread;

static const KeySpread spreads[] = {
    {"hex", "0123456789abcdef", 16},
    {"decimal", "0123456789", 10},
    {"uniform", NULL, 256},
};

enum { SPLIT_KEY_MAX = 8 };

/* The digits of the fraction `index / count`, without the zeroes at their end. */
static Slice spread_key(const KeySpread *spread, uint64_t index, uint64_t count, char *to)
{
    size_t len = 0;
    for (; index && len < SPLIT_KEY_MAX; len++) {
        uint64_t digit = index * spread->base / count;
        index = index * spread->base % count;
        to[len] = spread->digits ? spread->digits[digit] : (char)digit;
    }
    return (Slice){to, len};
}

static int run_presplit(Node *file, const Slice *words, size_t count)
{
    (void)count;
    const KeySpread *spread = spreads;
    while (spread < spreads + COUNT_OF(spreads) && !slice_is(words[0], spread->name))
        spread++;
    if (spread == spreads + COUNT_OF(spreads))
        return error_set(EINVAL, "%s is not hex, decimal or uniform", QUOTE(words[0]));
    uint64_t regions;
    int result = count_parse(words[1], 2, TABLE_REGION_MAX, &regions);
    if (result < 0)
        return result;
    char *bytes = memory_alloc(regions * SPLIT_KEY_MAX);
    Slice *keys = NEW_ARRAY(Slice, regions);
    for (uint64_t i = 1; i < regions; i++)
        keys[i - 1] = spread_key(spread, i, regions, bytes + i * SPLIT_KEY_MAX);
    result = table_split(table_of(file), keys, regions - 1);
    free(keys);
    free(bytes);
    return result;
}

static int run_merge(Node *file, const Slice *words, size_t count)
{
    (void)count;
    View storage = {0};
    int result = table_merge(table_of(file), view_decode(&storage, words[0]));
    view_free(&storage);
    return result;
}

/* Whether the scan is a bare range, of enough rows to be worth erasing. */
static int is_large_range(Table *table, const Scan *scan)
{
    if (scan->rows || scan->after.len || scan->match || scan->condition_count || scan->limit ||
        !scan_takes_whole_cells(scan) || scan->column_count > 1 ||
        (scan->column_count && !scan->columns->whole_family))
        return false;
    Scan keys = *scan;
    keys.limit = ERASE_ROWS_MIN;
    uint64_t rows;
    int result = scan_count(table, &keys, &rows);
    return result < 0 ? result : rows == ERASE_ROWS_MIN;
}

static int delete_scan(Table *table, const Scan *scan)
{
    int result = is_large_range(table, scan);
    uint64_t rows;
    if (result <= 0)
        return result < 0 ? result : table_delete_matching(table, scan, &rows);
    Buffer storage = {0};
    result = table_erase(table, scan->column_count ? scan->columns->family : SLICE_EMPTY,
                         scan_range(scan, &storage));
    buffer_free(&storage);
    return result;
}

static int run_delete(Node *file, const Slice *words, size_t count)
{
    TableDirectory *directory = table_directory_of(file);
    /* `delete prefix=$unset` must not mean everything. */
    for (size_t i = 0; i < count; i++) {
        if (memchr(words[i].data, '=', words[i].len) == words[i].data + words[i].len - 1)
            return error_set(EINVAL, "%s has no value; to delete every row, use truncate",
                             QUOTE(words[i]));
    }
    TableView view;
    int result = table_view_parse(&view, file, words, count);
    if (result >= 0 && !table_view_selects(&view))
        result =
            error_set(EINVAL, "no option says what to delete; to delete every row, use truncate");
    if (result >= 0)
        result = delete_scan(directory->table, &view.scan);
    if (result >= 0 && scan_takes_whole_rows(&view.scan))
        marks_remove_rows(&directory->marks, &view.scan);
    table_view_free(&view);
    return result;
}

static int run_clone(Node *file, const Slice *words, size_t count)
{
    (void)count;
    View storage = {0};
    int result = table_clone(table_of(file), view_decode(&storage, words[0]));
    view_free(&storage);
    return result;
}

static int run_drop_family(Node *file, const Slice *words, size_t count)
{
    (void)count;
    View storage = {0};
    int result = family_drop(table_directory_of(file), view_decode(&storage, words[0]));
    view_free(&storage);
    return result;
}

static int run_truncate(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    TableDirectory *directory = table_directory_of(file);
    int result = table_erase(directory->table, SLICE_EMPTY, (KeyRange){0});
    if (result >= 0) {
        marks_remove_rows(&directory->marks, &(Scan){0});
        histories_forget(directory->histories, directory->table);
    }
    return result;
}

static int run_drop(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return table_directory_drop(table_directory_of(file));
}

static const Command commands[] = {
    {"flush", "", "write what is in memory to SSTables", 0, 0, run_flush},
    {"compact", "", "merge each region's recent files", 0, 0, run_compact},
    {"compact major", "", "rewrite everything, freeing what is deleted", 0, 0, run_compact_major},
    {"split", "[KEY...]", "start a region at each key, or halve them all", 0, ANY_NUMBER,
     run_split},
    {"presplit", "hex|decimal|uniform N", "make N even regions for such keys", 2, 2, run_presplit},
    {"merge", "KEY", "join the region that starts there to the one before", 1, 1, run_merge},
    {"delete", "OPTION...", "delete what a scan with those options reads", 1, ANY_NUMBER,
     run_delete},
    {"clone", "NAME", "copy the table at once, sharing its files", 1, 1, run_clone},
    {"drop family", "F", "delete a family and its cells", 1, 1, run_drop_family},
    {"truncate", "", "delete every row", 0, 0, run_truncate},
    {"drop", "", "delete the table", 0, 0, run_drop},
    {0},
};

const ControlFile table_control_file = CONTROL_FILE(commands);
