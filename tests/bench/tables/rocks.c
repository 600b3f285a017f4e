#include "tests/bench/tables/rocks.h"

#include "tests/bench/harness/files.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/harness/workers.h"

#include <rocksdb/c.h>
#include <stdatomic.h>

#define FOLDER "rocksdb"

enum { BATCH = 1000 };

struct Rocks {
    size_t cell_len;
    rocksdb_t *db;
    rocksdb_column_family_handle_t *family;
    rocksdb_readoptions_t *reading;
    rocksdb_writeoptions_t *writing;
};

static void check(const char *error)
{
    bench_check(!error, ROCKS ": %s", error);
}

static rocksdb_options_t *make_options(void)
{
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_cache_t *cache = rocksdb_cache_create_lru(256 * MIB);
    rocksdb_block_based_options_set_block_cache(table, cache);
    rocksdb_block_based_options_set_filter_policy(table,
                                                  rocksdb_filterpolicy_create_bloom_full(10));

    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_options_set_create_if_missing(options, true);
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_options_set_compression(options, rocksdb_zstd_compression);
    rocksdb_options_set_write_buffer_size(options, 128 * MIB);
    rocksdb_options_set_max_background_jobs(options, (int)g_get_num_processors() + 1);
    rocksdb_options_set_max_subcompactions(options, g_get_num_processors());
    rocksdb_block_based_options_destroy(table);
    rocksdb_cache_destroy(cache);
    return options;
}

Rocks *rocks_create(size_t cell_len)
{
    report_version(TEXT(ROCKS " %s", process_output("pkg-config --modversion rocksdb").text));
    process_shell("sync -f .");
    Rocks *rocks = NEW(Rocks);
    rocks->cell_len = cell_len;
    rocksdb_options_t *options = make_options();
    char *error = NULL;
    rocks->db = rocksdb_open_column_families(options, FOLDER, 1, (const char *[]){"default"},
                                             (const rocksdb_options_t *[]){options}, &rocks->family,
                                             &error);
    check(error);
    rocksdb_options_destroy(options);
    rocks->reading = rocksdb_readoptions_create();
    rocks->writing = rocksdb_writeoptions_create();
    return rocks;
}

void rocks_destroy(Rocks *rocks)
{
    if (!rocks)
        return;
    rocksdb_readoptions_destroy(rocks->reading);
    rocksdb_writeoptions_destroy(rocks->writing);
    rocksdb_column_family_handle_destroy(rocks->family);
    rocksdb_close(rocks->db);
    free(rocks);
    process_shell("rm -r " FOLDER);
}

typedef struct Load {
    Rocks *rocks;
    const CellLine *lines;
    size_t count;
    atomic_size_t next;
} Load;

static gpointer put_batches(gpointer context)
{
    Load *load = context;
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (size_t first; (first = atomic_fetch_add(&load->next, BATCH)) < load->count;) {
        rocksdb_writebatch_clear(batch);
        for (size_t i = first; i < MIN(first + BATCH, load->count); i++)
            rocksdb_writebatch_put(batch, load->lines[i].key, KEY_LEN, load->lines[i].value,
                                   VALUE_LEN);
        char *error = NULL;
        rocksdb_write(load->rocks->db, load->rocks->writing, batch, &error);
        check(error);
    }
    rocksdb_writebatch_destroy(batch);
    return NULL;
}

double rocks_load(Rocks *rocks)
{
    Slice file = file_map(CELLS_FILE);
    Load load = {rocks, (const CellLine *)file.data, file.len / sizeof(CellLine), 0};
    double start = bench_now();
    workers_run(put_batches, &load);
    rocks_compact(rocks);
    double seconds = bench_now() - start;
    file_unmap(file);
    return seconds;
}

void rocks_put(Rocks *rocks, Slice key, Slice row)
{
    char *error = NULL;
    rocksdb_put(rocks->db, rocks->writing, key.data, key.len, row.data, row.len, &error);
    check(error);
}

void rocks_update(Rocks *rocks, Slice key, size_t index, Slice cell)
{
    char *error = NULL;
    size_t len = 0;
    char *row = rocksdb_get(rocks->db, rocks->reading, key.data, key.len, &len, &error);
    check(error);
    bench_check(len >= (index + 1) * cell.len, ROCKS ": a row to update is missing");
    bytes_copy(row + index * cell.len, cell);
    rocks_put(rocks, key, (Slice){row, len});
    rocksdb_free(row);
}

void rocks_compact(Rocks *rocks)
{
    rocksdb_compact_range(rocks->db, NULL, 0, NULL, 0);
}

void rocks_flush(Rocks *rocks)
{
    rocksdb_flushoptions_t *waiting = rocksdb_flushoptions_create();
    char *error = NULL;
    rocksdb_flush(rocks->db, waiting, &error);
    check(error);
    rocksdb_flushoptions_destroy(waiting);
}

static void take_row(const Rocks *rocks, Slice key, Slice row, Digest *found)
{
    for (size_t at = 0; found && at < row.len; at += rocks->cell_len)
        digest_add(found, key, slice_head(slice_skip(row, at), rocks->cell_len));
}

static void take_value(const Rocks *rocks, Slice key, rocksdb_pinnableslice_t *pinned,
                       Digest *found)
{
    if (!pinned)
        return;
    Slice value;
    value.data = rocksdb_pinnableslice_value(pinned, &value.len);
    take_row(rocks, key, value, found);
    rocksdb_pinnableslice_destroy(pinned);
}

void rocks_get(Rocks *rocks, Slice key, Digest *found)
{
    char *error = NULL;
    take_value(rocks, key, rocksdb_get_pinned(rocks->db, rocks->reading, key.data, key.len, &error),
               found);
    check(error);
}

void rocks_get_lines(Rocks *rocks, Slice keys, Digest *found)
{
    const char *starts[BATCH];
    size_t lens[BATCH];
    rocksdb_pinnableslice_t *values[BATCH];
    char *errors[BATCH];
    while (keys.len) {
        size_t count = 0;
        for (Slice key; count < BATCH && slice_cut(&keys, '\n', &key); count++) {
            starts[count] = key.data;
            lens[count] = key.len;
        }
        rocksdb_batched_multi_get_cf(rocks->db, rocks->reading, rocks->family, count, starts, lens,
                                     values, errors, false);
        for (size_t i = 0; i < count; i++) {
            check(errors[i]);
            take_value(rocks, (Slice){starts[i], lens[i]}, values[i], found);
        }
    }
}

static void scan(Rocks *rocks, Slice start, Slice prefix, size_t limit, Digest *found)
{
    rocksdb_iterator_t *cursor = rocksdb_create_iterator(rocks->db, rocks->reading);
    rocksdb_iter_seek(cursor, start.data, start.len);
    for (; limit && rocksdb_iter_valid(cursor); limit--, rocksdb_iter_next(cursor)) {
        Slice key;
        Slice value;
        key.data = rocksdb_iter_key(cursor, &key.len);
        value.data = rocksdb_iter_value(cursor, &value.len);
        if (!slice_starts_with(key, prefix))
            break;
        take_row(rocks, key, value, found);
    }
    char *error = NULL;
    rocksdb_iter_get_error(cursor, &error);
    check(error);
    rocksdb_iter_destroy(cursor);
}

void rocks_scan_prefix(Rocks *rocks, Slice prefix, Digest *found)
{
    /* Filling the cache only slows a full scan. */
    rocksdb_readoptions_set_fill_cache(rocks->reading, prefix.len > 0);
    scan(rocks, prefix, prefix, SIZE_MAX, found);
    rocksdb_readoptions_set_fill_cache(rocks->reading, true);
}

void rocks_scan_from(Rocks *rocks, Slice start, size_t limit, Digest *found)
{
    scan(rocks, start, SLICE_EMPTY, limit, found);
}
