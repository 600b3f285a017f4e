/*
 * An SSTable's pages. The input alters one page of a good file where no checksum can object: in
 * the cache. Reading must then end, with entries or an error, and stay within its memory.
 */
#include "engine/lsm/sstable/run.h"
#include "engine/lsm/sstable/writer.h"
#include "tests/crash/sim_disk.h"
#include "tests/fuzz/fuzz.h"

static Sstable *write_sample(Shelf *shelf)
{
    SstableWriter *writer = NULL;
    Sstable *sstable = NULL;
    fuzz_check(sstable_writer_open(shelf, (SstableStyle){600, 1000, COMPRESSION_NONE}, &writer) ==
               0);
    for (int i = 0; i < 200; i++) {
        char row[16];
        snprintf(row, sizeof row, "row%03d", i);
        Entry entry = {slice_of(row), SLICE("q"), SLICE("value"), i % 9 ? i : TIME_CELL_DELETED,
                       false};
        fuzz_check(sstable_writer_add(writer, &entry, true, 1) == 0);
    }
    fuzz_check(sstable_writer_finish(writer, &sstable) == 0);
    sstable_writer_close(writer);
    return sstable;
}

/* The top index, the first section's index or the first block. */
static PageHandle choose_page(Sstable *sstable, uint8_t choice)
{
    Index top = {0};
    Index section = {0};
    fuzz_check(sstable_open_top(sstable, &top) == 0);
    fuzz_check(sstable_open_section(sstable, &top, 0, &section) == 0);
    PageHandle pages[] = {sstable->top, index_entry(&top, 0).page, index_entry(&section, 0).page};
    index_close(&top);
    index_close(&section);
    return pages[choice % COUNT_OF(pages)];
}

/* Each three bytes of `edits` are an offset and a value. */
static void alter_page(Sstable *sstable, PageHandle handle, Slice edits)
{
    Page *page = NULL;
    fuzz_check(sstable_read_page(sstable, handle, CACHE_FILL, &page) == 0);
    for (; edits.len >= 3; edits = slice_skip(edits, 3)) {
        size_t offset = (size_t)(uint8_t)edits.data[0] << 8 | (uint8_t)edits.data[1];
        page->data[offset % page->size] = edits.data[2];
    }
    page_release(page);
}

static void read_from(const Run *run, Slice row)
{
    Cursor *cursor = run_cursor_new(run, CACHE_PEEK, NULL);
    Buffer copy = {0};
    for (int result = cursor->ops->seek(cursor, &(Target){.row = row, .lookup = row.len == 6});
         result > 0; result = cursor->ops->next(cursor)) {
        fuzz_check(cursor->entry.row.len);
        buffer_assign(&copy, cursor->entry.qualifier);
        buffer_assign(&copy, cursor->entry.value);
    }
    cursor->ops->step_back(cursor, row, &copy);
    sstable_row_beyond(run->parts.items[0].sstable, row, 500, &copy);
    run_measure(run, (KeyRange){.start = row}, &(Extent){0});
    cursor->ops->close(cursor);
    buffer_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    Budget budget = {.limit = MIB};
    SimDisk *sim = sim_disk_new();
    Shelf shelf = {.disk = sim_disk_as_disk(sim), .cache = cache_new(&budget)};
    Part part = part_of(write_sample(&shelf));
    Run *run = run_new();
    run_append(run, &part);

    alter_page(part.sstable, choose_page(part.sstable, data[0]), fuzz_input(data + 1, size - 1));
    static const char *const rows[] = {"", "row020", "row040+", "row150+", "z"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        read_from(run, slice_of(rows[i]));

    run_release(run);
    sstable_release(part.sstable);
    cache_free(shelf.cache);
    sim_disk_free(sim);
    return 0;
}
