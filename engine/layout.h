/*
 * Key layouts: how a user's row key becomes the key that a back end stores.
 *
 *   plain    KEY
 *   salt:N   two hex digits, one of N evenly spaced values chosen by the key's hash, then KEY
 *   hash     four hex digits of the key's hash, then KEY
 *   reverse  the bytes of KEY, last first
 */
#pragma once

#include "engine/table.h"

enum { LAYOUT_BUCKETS_MAX = 256, LAYOUT_SALT_LEN = 2, LAYOUT_HASH_LEN = 4 };

static inline bool layout_is_valid(KeyLayout layout)
{
    if (layout.kind == LAYOUT_SALT)
        return layout.buckets >= 1 && layout.buckets <= LAYOUT_BUCKETS_MAX;
    return layout.kind <= LAYOUT_REVERSE;
}

void layout_salt(KeyLayout layout, uint32_t bucket, char prefix[LAYOUT_SALT_LEN]);

/* The results of these two may lie in `storage` or in the key that was given. */
Slice layout_store_key(KeyLayout layout, Slice key, Buffer *storage);
Slice layout_user_key(KeyLayout layout, Slice stored, Buffer *storage);

/* Fills the empty `stored` with the mutations of `batch` under their stored keys. */
void layout_store_batch(KeyLayout layout, const Batch *batch, Batch *stored);

/* Gives `batch` the times that a write gave its stored copy. */
void layout_copy_times(const Batch *stored, Batch *batch);

/* snapshot_scan() and snapshot_bound() in terms of the back end's, which know stored keys only. */
int layout_scan(Snapshot *snapshot, const Scan *scan, Scanner **scanner);
int layout_bound(Snapshot *snapshot, const Scan *scan, ScanBound *bound);
