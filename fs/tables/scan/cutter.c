/* Keys are taken as fractions in base 256, and a range is halved until the indexes say it is small.
 */
#include "fs/tables/scan/cutter.h"

enum {
    CUT_KEY_MAX = 64,
    STEPS_A_PIECE = 2, /* a piece is made of this many smaller ranges or more, so sizes are even */
};

static unsigned digit_at(Slice key, size_t index)
{
    return index < key.len ? (uint8_t)key.data[index] : 0;
}

bool key_between(KeyRange range, Buffer *middle)
{
    size_t len = MIN(MAX(range.start.len, range.stop.len) + 1, CUT_KEY_MAX);
    middle->len = 0;
    uint8_t *digits = (uint8_t *)buffer_reserve(middle, len);
    unsigned carry = 0;
    for (size_t i = len; i-- > 0; carry >>= 8) {
        carry += digit_at(range.start, i) + digit_at(range.stop, i);
        digits[i] = (uint8_t)carry;
    }
    carry += !range.stop.len; /* no stop is 1 */
    for (size_t i = 0; i < len; i++) {
        carry = carry << 8 | digits[i];
        digits[i] = (uint8_t)(carry >> 1);
        carry &= 1;
        middle->len = digits[i] ? i + 1 : middle->len;
    }
    Slice key = buffer_slice(middle);
    return slice_compare(key, range.start) > 0 && key_before_stop(key, range.stop);
}

void cutter_init(Cutter *cutter, Snapshot *snapshot, const Scan *scan, uint64_t piece_cells)
{
    Buffer storage = {0};
    KeyRange range = scan_range(scan, &storage);
    *cutter = (Cutter){snapshot, *scan, piece_cells, .position = buffer_of(range.start)};
    vector_push(&cutter->stops, buffer_of(range.stop));
    buffer_free(&storage);
}

static Buffer *nearest_stop(Cutter *cutter)
{
    return &cutter->stops.items[cutter->stops.count - 1];
}

/* The cells up to the nearest stop. A bound also counts the whole of the blocks that it starts in,
 * which is what one for a single key comes to. */
static int measure(Cutter *cutter, Buffer *scratch, uint64_t *cells)
{
    ScanBound whole = {0};
    ScanBound first = {0};
    Scan *scan = &cutter->scan;
    scan->range = (KeyRange){buffer_slice(&cutter->position), buffer_slice(nearest_stop(cutter))};
    int result = snapshot_bound(cutter->snapshot, scan, &whole);
    key_successor(scan->range.start, scratch);
    scan->range.stop = buffer_slice(scratch);
    if (result >= 0)
        result = snapshot_bound(cutter->snapshot, scan, &first);
    *cells = whole.cells - MIN(first.cells, whole.cells);
    return result;
}

int cutter_next(Cutter *cutter, Buffer *start, Buffer *stop)
{
    if (!cutter->stops.count)
        return 0;
    buffer_assign(start, buffer_slice(&cutter->position));
    for (uint64_t total = 0; total < cutter->piece_cells && cutter->stops.count;) {
        uint64_t cells;
        int result = measure(cutter, stop, &cells);
        if (result < 0)
            return result;
        KeyRange rest = {buffer_slice(&cutter->position), buffer_slice(nearest_stop(cutter))};
        if (cells > cutter->piece_cells / STEPS_A_PIECE + 2 && key_between(rest, stop)) {
            vector_push(&cutter->stops, buffer_of(buffer_slice(stop)));
        } else {
            buffer_free(&cutter->position);
            cutter->position = cutter->stops.items[--cutter->stops.count];
            total += cells;
        }
    }
    buffer_assign(stop, buffer_slice(&cutter->position));
    return 1;
}

void cutter_free(Cutter *cutter)
{
    for (size_t i = 0; i < cutter->stops.count; i++)
        buffer_free(&cutter->stops.items[i]);
    vector_free(&cutter->stops);
    buffer_free(&cutter->position);
}
