/*
 * Scans in terms of users' keys. A scan becomes one scan of stored keys, or under salt one for
 * each bucket; their rows are merged by the user's key.
 */
#include "engine/backend.h"
#include "engine/base/error.h"
#include "engine/layout.h"

/* One scan of stored keys. */
typedef struct Strand {
    Scan scan;
    Buffer start;
    Buffer stop;
    Scanner *scanner;
    Cell cell; /* the next one, its row being the user's key */
    Buffer key;
} Strand;

typedef struct LayoutScanner {
    Scanner scanner;
    KeyLayout layout;
    const Pattern *match; /* where the back end cannot apply it */
    bool reverse;
    uint64_t rows_left;
    VECTOR(Slice) rows; /* the stored keys of a multi-get, each owned */
    Strand *strands;
    size_t strand_count;
    VECTOR(Strand *) waiting; /* those with a row ready, the next in order last */
    Strand *current;
    bool started;
} LayoutScanner;

/* Narrows the strand's range to what lies past the stored key `after`. */
static void resume_after(Strand *strand, Slice after)
{
    if (strand->scan.reverse && key_before_stop(after, buffer_slice(&strand->stop)))
        buffer_assign(&strand->stop, after);
    if (!strand->scan.reverse && slice_compare(after, buffer_slice(&strand->start)) >= 0)
        key_successor(after, &strand->start);
}

static void plan_bucket(Strand *strand, KeyLayout layout, uint32_t bucket, KeyRange range,
                        Slice after)
{
    char digits[LAYOUT_SALT_LEN];
    layout_salt(layout, bucket, digits);
    Slice salt = {digits, sizeof digits};
    buffer_assign(&strand->start, salt);
    buffer_append(&strand->start, range.start);
    buffer_assign(&strand->stop, salt);
    buffer_append(&strand->stop, range.stop);
    if (!range.stop.len)
        key_prefix_stop(salt, &strand->stop);
    if (after.len) {
        buffer_assign(&strand->key, salt);
        buffer_append(&strand->key, after);
        resume_after(strand, buffer_slice(&strand->key));
    }
}

static void plan_whole(Strand *strand, KeyLayout layout, KeyRange range, Slice after)
{
    buffer_assign(&strand->start, range.start);
    buffer_assign(&strand->stop, range.stop);
    if (after.len)
        resume_after(strand, layout_store_key(layout, after, &strand->key));
}

static void plan_lookups(LayoutScanner *merged, const Scan *scan, KeyRange range)
{
    Strand *strand = merged->strands;
    vector_reserve(&merged->rows, scan->row_count);
    for (size_t i = 0; i < scan->row_count; i++) {
        int order = slice_compare(scan->rows[i], scan->after);
        bool passed = scan->after.len && (scan->reverse ? order >= 0 : order <= 0);
        if (passed || !key_range_contains(range, scan->rows[i]))
            continue;
        Slice stored = layout_store_key(merged->layout, scan->rows[i], &strand->key);
        vector_push(&merged->rows, (Slice){memory_copy(stored.data, stored.len), stored.len});
    }
    strand->scan.rows = merged->rows.items;
    strand->scan.row_count = merged->rows.count;
}

int scan_check_layout(const Scan *scan, KeyLayout layout)
{
    bool scattered = layout.kind == LAYOUT_HASH || layout.kind == LAYOUT_REVERSE;
    if (scattered && (scan->prefix.len || scan->range.start.len || scan->range.stop.len))
        return error_set(ENOTSUP,
                         "the key layout %s scatters a range or prefix; use match= or after=",
                         layout.kind == LAYOUT_HASH ? "hash" : "reverse");
    return 0;
}

static int plan(LayoutScanner *merged, KeyLayout layout, const Scan *scan)
{
    int result = scan_check_layout(scan, layout);
    if (result < 0)
        return result;
    bool bucketed = layout.kind == LAYOUT_SALT && !scan->rows;
    merged->layout = layout;
    merged->match = layout.kind == LAYOUT_PLAIN ? NULL : scan->match;
    merged->reverse = scan->reverse;
    merged->rows_left = scan->limit ? scan->limit : UINT64_MAX;
    merged->strand_count = bucketed ? layout.buckets : 1;
    merged->strands = NEW_ARRAY(Strand, merged->strand_count);

    Buffer storage = {0};
    KeyRange range = scan_range(scan, &storage);
    for (uint32_t i = 0; i < merged->strand_count; i++) {
        Strand *strand = &merged->strands[i];
        strand->scan = *scan;
        strand->scan.prefix = strand->scan.after = SLICE_EMPTY;
        if (merged->match) {
            strand->scan.match = NULL;
            strand->scan.limit = 0;
        }
        if (scan->rows)
            plan_lookups(merged, scan, range);
        else if (bucketed)
            plan_bucket(strand, layout, i, range, scan->after);
        else
            plan_whole(strand, layout, range, scan->after);
        strand->scan.range = (KeyRange){buffer_slice(&strand->start), buffer_slice(&strand->stop)};
    }
    buffer_free(&storage);
    return 0;
}

/* Reads the strand's next cell in a row that matches. */
static int strand_advance(LayoutScanner *merged, Strand *strand)
{
    for (bool skipping = false;;) {
        int result = scanner_next(strand->scanner, &strand->cell);
        if (result <= 0)
            return result;
        strand->cell.row = layout_user_key(merged->layout, strand->cell.row, &strand->key);
        if (strand->cell.starts_row && merged->match) {
            result = pattern_match(merged->match, strand->cell.row);
            if (result < 0)
                return result;
            skipping = !result;
        }
        if (!skipping)
            return 1;
    }
}

static void strand_wait(LayoutScanner *merged, Strand *strand)
{
    size_t low = 0;
    for (size_t high = merged->waiting.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = slice_compare(strand->cell.row, merged->waiting.items[middle]->cell.row);
        if ((order < 0) != merged->reverse)
            low = middle + 1;
        else
            high = middle;
    }
    vector_insert(&merged->waiting, low, strand);
}

static int start_strands(LayoutScanner *merged)
{
    merged->started = true;
    for (size_t i = 0; i < merged->strand_count; i++) {
        int result = strand_advance(merged, &merged->strands[i]);
        if (result < 0)
            return result;
        if (result)
            strand_wait(merged, &merged->strands[i]);
    }
    return 0;
}

static int merged_next(Scanner *scanner, Cell *cell)
{
    LayoutScanner *merged = CONTAINER_OF(scanner, LayoutScanner, scanner);
    int result = merged->started ? 0 : start_strands(merged);
    if (merged->current) {
        result = strand_advance(merged, merged->current);
        if (result > 0 && merged->current->cell.starts_row)
            strand_wait(merged, merged->current);
        if (result <= 0 || merged->current->cell.starts_row)
            merged->current = NULL;
    }
    if (result < 0)
        return result;
    if (!merged->current) {
        if (!merged->waiting.count || !merged->rows_left)
            return 0;
        merged->rows_left--;
        merged->current = merged->waiting.items[--merged->waiting.count];
    }
    *cell = merged->current->cell;
    return 1;
}

static void merged_close(Scanner *scanner)
{
    LayoutScanner *merged = CONTAINER_OF(scanner, LayoutScanner, scanner);
    for (size_t i = 0; i < merged->strand_count; i++) {
        Strand *strand = &merged->strands[i];
        scanner_close(strand->scanner);
        buffer_free(&strand->start);
        buffer_free(&strand->stop);
        buffer_free(&strand->key);
    }
    for (size_t i = 0; i < merged->rows.count; i++)
        free((char *)merged->rows.items[i].data);
    vector_free(&merged->rows);
    vector_free(&merged->waiting);
    free(merged->strands);
    free(merged);
}

int layout_scan(Snapshot *snapshot, const Scan *scan, Scanner **scanner)
{
    LayoutScanner *merged = NEW(LayoutScanner);
    merged->scanner = (Scanner){merged_next, merged_close};
    int result = plan(merged, snapshot->layout, scan);
    for (size_t i = 0; result == 0 && i < merged->strand_count; i++) {
        Strand *strand = &merged->strands[i];
        result = snapshot->ops->scan(snapshot, &strand->scan, &strand->scanner);
    }
    if (result < 0)
        merged_close(&merged->scanner);
    else
        *scanner = &merged->scanner;
    return result;
}

int layout_bound(Snapshot *snapshot, const Scan *scan, ScanBound *bound)
{
    LayoutScanner *merged = NEW(LayoutScanner);
    int result = plan(merged, snapshot->layout, scan);
    for (size_t i = 0; result == 0 && i < merged->strand_count; i++) {
        ScanBound part = {0};
        result = snapshot->ops->bound(snapshot, &merged->strands[i].scan, &part);
        bound->cells += part.cells;
        bound->bytes += part.bytes;
    }
    merged_close(&merged->scanner);
    return result;
}
