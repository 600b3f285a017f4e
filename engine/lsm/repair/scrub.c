#include "engine/lsm/repair/scrub.h"

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/lsm/recovery.h"
#include "engine/lsm/sorted/bloom.h"
#include "engine/lsm/sstable/block.h"

/* A walk through one file. */
typedef struct Walk {
    Scrub *scrub;
    Sstable *sstable;
    Buffer reached; /* the last row of the previous page, where the next may go on */
} Walk;

/* Ends the page or pages that run up to the row `last`, with the outcome of reading them. */
static int conclude(Walk *walk, Slice last, int result)
{
    if (result < 0 && result != -EIO)
        return result;
    if (result < 0) {
        walk->scrub->inspector->damaged(walk->scrub->inspector, error_message());
        Loss loss = {walk->sstable, buffer_of(buffer_slice(&walk->reached)), {0}};
        key_successor(last, &loss.stop);
        vector_push(&walk->scrub->losses, loss);
    }
    buffer_assign(&walk->reached, last);
    return 0;
}

static int verify_block(const Walk *walk, const IndexEntry *listed, Slice filter)
{
    Page *page = NULL;
    int result = sstable_read_page(walk->sstable, listed->page, CACHE_BYPASS, &page);
    if (result < 0)
        return result;
    BlockReader reader = {0};
    Entry entry = {0};
    bool filtered = true;
    block_open(&reader, page_contents(page));
    while (block_next(&reader, &entry))
        filtered &= bloom_may_hold(filter, hash_bytes(entry.row));
    if (reader.malformed || !filtered || !slice_equal(entry.row, listed->row))
        result = page_damaged(page->key, "the block disagrees with its index");
    block_reader_free(&reader);
    page_release(page);
    return result;
}

static int scrub_section(Walk *walk, const Index *top, size_t position)
{
    Index section = {0};
    int result = sstable_open_section(walk->sstable, top, position, &section);
    if (result < 0)
        return conclude(walk, index_entry(top, position).row, result);
    for (size_t i = 0; result == 0 && i < section.count; i++) {
        IndexEntry listed = index_entry(&section, i);
        result = conclude(walk, listed.row, verify_block(walk, &listed, section.summary));
    }
    index_close(&section);
    return result;
}

static int scrub_file(Scrub *scrub, Sstable *sstable)
{
    KeyRange range = sstable_range(sstable);
    Walk walk = {scrub, sstable, buffer_of(range.start)};
    Index top = {0};
    int result = sstable_open_top(sstable, &top);
    if (result < 0)
        result = conclude(&walk, range.stop, result);
    for (size_t i = 0; result == 0 && i < top.count; i++)
        result = scrub_section(&walk, &top, i);
    index_close(&top);
    buffer_free(&walk.reached);
    scrub_advance(scrub, sstable->facts.extent.disk);
    return result;
}

void scrub_advance(Scrub *scrub, uint64_t bytes)
{
    scrub->done = MIN(scrub->done + bytes, scrub->total);
    scrub->inspector->progress(scrub->inspector, scrub->done, scrub->total);
}

int scrub_open(Scrub *scrub, Disk *disk, Inspector *inspector, unsigned passes)
{
    *scrub = (Scrub){.inspector = inspector};
    LsmOptions options = {
        .disk = disk, .clock = clock_system(), .memory = REPAIR_MEMORY, .read_only = true};
    Store *store = NULL;
    int result = lsm_open_inspected(&options, inspector, &store);
    if (result < 0)
        return result;
    scrub->store = lsm_store(store);

    Manifest manifest = catalog_manifest(scrub->store);
    SstableList sstables = manifest_sstables(&manifest);
    for (size_t i = 0; i < sstables.count; i++)
        scrub->total += passes * sstables.items[i]->facts.extent.disk;
    for (size_t i = 0; result == 0 && i < sstables.count; i++)
        result = scrub_file(scrub, sstables.items[i]);
    vector_free(&sstables);
    manifest_free(&manifest);
    return result;
}

void scrub_close(Scrub *scrub)
{
    for (size_t i = 0; i < scrub->losses.count; i++) {
        buffer_free(&scrub->losses.items[i].start);
        buffer_free(&scrub->losses.items[i].stop);
    }
    vector_free(&scrub->losses);
    if (scrub->store)
        store_close(&scrub->store->store);
}

int lsm_check(Disk *disk, Inspector *inspector)
{
    Scrub scrub;
    int result = scrub_open(&scrub, disk, inspector, 1);
    scrub_close(&scrub);
    return result;
}
