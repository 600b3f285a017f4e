/*
 * The file is two equal copies, so that one damaged byte does not cost the whole store. Each is
 *
 *   "cellfs.m" 8, format version 4
 *   log segment, log sequence, next number, and the three times of an ExpiryState
 *   count, then each file:    number, size, cells, bytes, tombstones, most versions, oldest time,
 *                             newest time, compression, first row, stop row
 *   count, then each table:   space, name, layout kind, buckets, split size
 *     count, then the start of each region but the first
 *     count, then each family:  name, id, versions, min versions, TTL, compression, partition bytes
 *       for each region, a count, then each run, oldest first:
 *         count, then each part:  file number, size, start row, stop row (empty if the file's own)
 *   checksum 8
 *
 * Numbers are varints (compression zigzagged); names and rows have a varint length.
 */
#include "engine/lsm/manifest.h"

#include "engine/base/hash.h"
#include "engine/base/order.h"
#include "engine/layout.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/version.h"

#define MAGIC SLICE("cellfs.m")

static int compare_sstables(const void *a, const void *b)
{
    return uint64_order(&(*(Sstable *const *)a)->facts.number,
                        &(*(Sstable *const *)b)->facts.number);
}

SstableList manifest_sstables(const Manifest *manifest)
{
    SstableList list = {0};
    for (size_t i = 0; i < manifest->tables.count; i++) {
        for (PartWalk walk = {.shape = manifest->tables.items[i].shape}; part_walk_next(&walk);)
            vector_push(&list, walk.part->sstable);
    }
    vector_sort(&list, compare_sstables);
    size_t distinct = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (!distinct || list.items[distinct - 1] != list.items[i])
            list.items[distinct++] = list.items[i];
    }
    list.count = distinct;
    return list;
}

static void encode_facts(Buffer *out, const SstableFacts *facts)
{
    encode_varint(out, facts->number);
    encode_varint(out, facts->extent.disk);
    encode_varint(out, facts->extent.cells);
    encode_varint(out, facts->extent.bytes);
    encode_varint(out, facts->tombstones);
    encode_varint(out, facts->most_versions);
    encode_varint(out, (uint64_t)facts->oldest);
    encode_varint(out, (uint64_t)facts->newest);
    encode_varint(out, zigzag(facts->compression));
    encode_slice(out, buffer_slice(&facts->first_row));
    encode_slice(out, buffer_slice(&facts->stop_row));
}

static SstableFacts decode_facts(Decoder *in)
{
    SstableFacts facts = {0};
    facts.number = decode_varint(in);
    facts.extent.disk = decode_varint(in);
    facts.extent.cells = decode_varint(in);
    facts.extent.bytes = decode_varint(in);
    facts.tombstones = decode_varint(in);
    facts.most_versions = (uint32_t)decode_varint(in);
    facts.oldest = (int64_t)decode_varint(in);
    facts.newest = (int64_t)decode_varint(in);
    facts.compression = (int)unzigzag(decode_varint(in));
    facts.first_row = buffer_of(decode_slice(in));
    facts.stop_row = buffer_of(decode_slice(in));
    return facts;
}

static void encode_run(Buffer *out, const Run *run)
{
    encode_varint(out, run->parts.count);
    for (size_t i = 0; i < run->parts.count; i++) {
        const Part *part = &run->parts.items[i];
        KeyRange range = part_is_whole(part) ? (KeyRange){0} : part->range;
        encode_varint(out, part->sstable->facts.number);
        encode_varint(out, part->disk);
        encode_slice(out, range.start);
        encode_slice(out, range.stop);
    }
}

Sstable *sstable_list_find(const SstableList *sstables, uint64_t number)
{
    Sstable *wanted = &(Sstable){.facts.number = number};
    Sstable **found = sstables->count ? bsearch(&wanted, sstables->items, sstables->count,
                                                sizeof wanted, compare_sstables)
                                      : NULL;
    return found ? *found : NULL;
}

static Run *decode_run(Decoder *in, const SstableList *sstables)
{
    Run *run = run_new();
    for (size_t count = decode_count(in); count; count--) {
        Part part = {.sstable = sstable_list_find(sstables, decode_varint(in))};
        part.disk = decode_varint(in);
        part.range.start = decode_slice(in);
        part.range.stop = decode_slice(in);
        if (part.sstable)
            part.range = key_range_intersect(part.range, sstable_range(part.sstable));
        if (!part.sstable || slice_compare(part.range.start, part.range.stop) >= 0 ||
            run_find(run, part.range.start) < run->parts.count) {
            decoder_fail(in);
            break;
        }
        run_append(run, &part);
    }
    return run;
}

static void encode_tree(Buffer *out, const Tree *tree)
{
    const FamilyOptions *options = &tree->family.options;
    encode_slice(out, slice_of(tree->family.name));
    encode_varint(out, tree->id);
    encode_varint(out, options->versions);
    encode_varint(out, options->min_versions);
    encode_varint(out, (uint64_t)options->ttl);
    encode_varint(out, zigzag(options->compression));
    encode_varint(out, options->partition_bytes);
    for (size_t region = 0; region < tree->stacks.count; region++) {
        const Stack *stack = &tree->stacks.items[region];
        encode_varint(out, stack->count);
        for (size_t i = 0; i < stack->count; i++)
            encode_run(out, stack->items[i]);
    }
}

static void decode_tree(Decoder *in, const SstableList *sstables, Shape *shape)
{
    Family family = {0};
    bytes_copy(family.name, slice_head(decode_slice(in), SCHEMA_NAME_MAX));
    uint64_t id = decode_varint(in);
    family.options.versions = (uint32_t)decode_varint(in);
    family.options.min_versions = (uint32_t)decode_varint(in);
    family.options.ttl = (int64_t)(decode_varint(in) & INT64_MAX);
    family.options.compression = (int)unzigzag(decode_varint(in));
    family.options.partition_bytes = (uint8_t)decode_varint(in);
    if (shape->trees.count == TABLE_FAMILY_MAX || shape_find_tree(shape, slice_of(family.name)))
        decoder_fail(in);

    Tree *tree = shape_add_tree(shape, &family, id);
    for (size_t region = 0; region < tree->stacks.count; region++) {
        for (size_t count = decode_count(in); count; count--)
            stack_push(&tree->stacks.items[region], decode_run(in, sstables));
    }
}

static void encode_table(Buffer *out, const ManifestTable *table)
{
    const Shape *shape = table->shape;
    encode_varint(out, table->space);
    encode_slice(out, table->name);
    encode_varint(out, shape->layout.kind);
    encode_varint(out, shape->layout.buckets);
    encode_varint(out, shape->split_size);
    encode_varint(out, shape->regions.count - 1);
    for (size_t i = 1; i < shape->regions.count; i++)
        encode_slice(out, buffer_slice(&shape->regions.items[i].start));
    encode_varint(out, shape->trees.count);
    for (size_t i = 0; i < shape->trees.count; i++)
        encode_tree(out, &shape->trees.items[i]);
}

static ManifestTable decode_table(Decoder *in, const SstableList *sstables)
{
    Shape *shape = shape_new();
    ManifestTable table = {.space = (TableSpace)decode_varint(in), .shape = shape};
    table.name = decode_slice(in);
    shape->layout.kind = (LayoutKind)decode_varint(in);
    shape->layout.buckets = (uint32_t)decode_varint(in);
    shape->split_size = decode_varint(in);
    if (!layout_is_valid(shape->layout))
        decoder_fail(in);
    for (size_t count = decode_count(in); count && !in->failed; count--) {
        if (shape_split(shape, decode_slice(in)) < 0)
            decoder_fail(in);
    }
    for (size_t count = decode_count(in); count && !in->failed; count--)
        decode_tree(in, sstables, shape);
    shape_finish(shape);
    return table;
}

void manifest_encode(const Manifest *manifest, Buffer *contents)
{
    buffer_assign(contents, MAGIC);
    encode32(contents, FORMAT_VERSION);
    encode_varint(contents, manifest->flushed.segment);
    encode_varint(contents, manifest->flushed.sequence);
    encode_varint(contents, manifest->next_number);
    encode_varint(contents, (uint64_t)MAX(manifest->expiry.time, 0));
    encode_varint(contents, (uint64_t)MAX(manifest->expiry.wall, 0));
    encode_varint(contents, (uint64_t)MAX(manifest->expiry.doubt_began, 0));

    SstableList sstables = manifest_sstables(manifest);
    encode_varint(contents, sstables.count);
    for (size_t i = 0; i < sstables.count; i++)
        encode_facts(contents, &sstables.items[i]->facts);
    vector_free(&sstables);

    encode_varint(contents, manifest->tables.count);
    for (size_t i = 0; i < manifest->tables.count; i++)
        encode_table(contents, &manifest->tables.items[i]);
    encode64(contents, hash_bytes(buffer_slice(contents)));

    buffer_reserve(contents, contents->len); /* so that the first copy stays where it is */
    buffer_append(contents, buffer_slice(contents));
}

static int64_t decode_time(Decoder *in)
{
    uint64_t time = decode_varint(in);
    return (int64_t)MIN(time, (uint64_t)TIME_MAX);
}

static void decode_body(Decoder *in, Shelf *shelf, Manifest *manifest)
{
    manifest->flushed.segment = decode_varint(in);
    manifest->flushed.sequence = decode_varint(in);
    manifest->next_number = decode_varint(in);
    manifest->expiry.time = decode_time(in);
    manifest->expiry.wall = decode_time(in);
    manifest->expiry.doubt_began = decode_time(in);

    SstableList sstables = {0};
    for (size_t count = decode_count(in); count && !in->failed; count--) {
        SstableFacts facts = decode_facts(in);
        vector_push(&sstables, sstable_new(shelf, &facts));
    }
    for (size_t count = decode_count(in); count && !in->failed; count--)
        vector_push(&manifest->tables, decode_table(in, &sstables));
    for (size_t i = 0; i < sstables.count; i++)
        sstable_release(sstables.items[i]);
    vector_free(&sstables);
}

static bool copy_is_good(Slice copy)
{
    return copy.len >= MAGIC.len + 12 && slice_starts_with(copy, MAGIC) &&
           load64(copy.data + copy.len - 8) == hash_bytes(slice_head(copy, copy.len - 8));
}

int manifest_decode(Manifest *manifest, ManifestTrust trust, Shelf *shelf)
{
    Slice contents = buffer_slice(&manifest->contents);
    Slice first = slice_head(contents, contents.len / 2);
    Slice second = slice_skip(contents, first.len);
    Slice good = copy_is_good(first) ? first : second;
    if (!copy_is_good(good))
        return error_set(EIO, MANIFEST_NAME " is damaged in both its copies; restore a backup");

    Decoder in = decoder_of(slice_skip(slice_head(good, good.len - 8), MAGIC.len));
    int result = format_check_version(MANIFEST_NAME, decode32(&in));
    if (result < 0)
        return result;
    if (trust == MANIFEST_WHOLE && !slice_equal(first, second))
        return error_set(EIO, MANIFEST_NAME " is damaged in one copy; run cellfs salvage");
    decode_body(&in, shelf, manifest);
    return in.failed || decoder_left(&in) ? error_set(EIO, MANIFEST_NAME " is malformed") : 0;
}

void manifest_free(Manifest *manifest)
{
    for (size_t i = 0; i < manifest->tables.count; i++)
        shape_release(manifest->tables.items[i].shape);
    vector_free(&manifest->tables);
    buffer_free(&manifest->contents);
}
