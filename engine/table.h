/*
 * The table interface.
 *
 * Every call is safe from any thread. Keys are the user's own, whatever the table's key layout;
 * only regions and files show stored keys. A write that has returned is seen by every later
 * snapshot and survives the death of the process. Once a table is dropped its handles fail with
 * -ENOENT, but its snapshots stay readable.
 */
#pragma once

#include "engine/batch.h"
#include "engine/scan.h"
#include "engine/store.h"

typedef struct Snapshot Snapshot;

Table *table_retain(Table *table);
void table_release(Table *table); /* accepts NULL */

const char *table_name(const Table *table);

/* Grows after each change made through this process: equal values mean equal answers, unless the
 * store is shared or a TTL has run out. */
uint64_t table_change_count(const Table *table);

/* ---- Schema ---- */

typedef enum LayoutKind { LAYOUT_PLAIN, LAYOUT_SALT, LAYOUT_HASH, LAYOUT_REVERSE } LayoutKind;

typedef struct KeyLayout {
    LayoutKind kind;
    uint32_t buckets; /* for LAYOUT_SALT: 1 to 256 */
} KeyLayout;

typedef struct Schema {
    VECTOR(Family) families; /* in name order */
    KeyLayout layout;
    uint64_t split_size;
    bool foreign; /* another client of the cluster made the table */
} Schema;

/* Fills in a copy, to be given to schema_free(). */
int table_schema(Table *table, Schema *schema);
const Family *schema_find_family(const Schema *schema, Slice name);
void schema_free(Schema *schema);

int table_add_family(Table *table, Slice name, const FamilyOptions *options);

/* Keeping more than before first rewrites the family, while the table's writers wait, so that
 * what was pushed out or has expired stays gone. */
int table_alter_family(Table *table, Slice name, const FamilyOptions *options);

int table_drop_family(Table *table, Slice name);

/* -ENOTEMPTY if the table has a row. */
int table_set_layout(Table *table, KeyLayout layout);
int table_set_split_size(Table *table, uint64_t bytes);

/* ---- Writing ---- */

/* -ENOENT, with nothing written, if a family is not declared. May wait for a flush. */
int table_write(Table *table, Batch *batch);

/* What a cell's newest value must be for a write to go ahead. */
typedef struct Check {
    Slice row;
    Slice family;
    Slice qualifier;
    bool absent; /* the cell must not exist; `value` is ignored */
    Slice value;
} Check;

/* Checks and writes in one step; the batch keeps to the check's row. 1 if written, else 0. */
int table_write_if(Table *table, const Check *check, Batch *batch);

/* Deletes the versions of `cell` that have the given times. Those pushed out do not return. */
int table_delete_versions(Table *table, const Cell *cell, const int64_t *times, size_t count);

/*
 * Deletes a range of rows from a family, or from all if `family` is empty, without reading them.
 * It costs a flush, whatever the size of the range, and frees the files that lie inside.
 */
int table_erase(Table *table, Slice family, KeyRange range);

/* Deletes what `scan` reads, and sets `*rows` to how many rows that touched. Not atomic. */
int table_delete_matching(Table *table, const Scan *scan, uint64_t *rows);

/* ---- Reading ---- */

/* The table as it is now. Cheap to take, and holding one stalls no writer. HBase has none, so
 * there each row is read as it is when the scanner reaches it. */
int table_snapshot(Table *table, Snapshot **snapshot);
void snapshot_release(Snapshot *snapshot); /* accepts NULL; its scanners may outlive it */

/* -ENOTSUP for a range that the layout scatters. */
int scan_check_layout(const Scan *scan, KeyLayout layout);

/* Fails as that does, or with -ENOENT for a family that is not declared. */
int snapshot_scan(Snapshot *snapshot, const Scan *scan, Scanner **scanner);

/* The same, on a snapshot of its own. */
int table_scan(Table *table, const Scan *scan, Scanner **scanner);

/*
 * Completes `cell`, whose row, family and qualifier are given, with its newest version. The value
 * is put in `storage`. 1 if there is one, else 0.
 */
int table_get(Table *table, Cell *cell, Buffer *storage);

/* Upper bounds on what a scan yields. */
typedef struct ScanBound {
    uint64_t cells;
    uint64_t bytes; /* of the row, family, qualifier and value of each */
} ScanBound;

/* Reads no data blocks. HBase's is 2^40 bytes or more, which says nothing. */
int snapshot_bound(Snapshot *snapshot, const Scan *scan, ScanBound *bound);

/* An upper bound on the different columns that a scan yields. 1 if one is known, else 0. */
int snapshot_bound_columns(Snapshot *snapshot, const Scan *scan, size_t *count);

/* Told of each batch written through this process, with its times filled in. */
typedef struct Follower Follower;
struct Follower {
    /* Called by the writer, maybe by several at once. It must not block or use the table. */
    void (*written)(Follower *follower, const Batch *batch);
};

/* Each write is either in the snapshot or told to the follower, never both. */
int table_follow(Table *table, Follower *follower, Snapshot **snapshot);

/* Returns once no call to the follower is under way. */
void table_unfollow(Table *table, Follower *follower);

/* ---- Regions and files ---- */

typedef struct RegionInfo {
    Buffer start;
    Buffer stop;
    uint64_t bytes; /* on disk */
    uint64_t files;
    uint64_t reads;  /* scans and lookups that reached it since the store was opened */
    uint64_t writes; /* mutations, likewise */
    bool hot;        /* takes far more than its share of recent writes */
} RegionInfo;

typedef VECTOR(RegionInfo) RegionList;
int table_regions(Table *table, RegionList *regions);
void region_list_free(RegionList *regions);

/* An SSTable as one region uses it. After a split or a clone, several may share one. */
typedef struct FileInfo {
    char name[32];
    char family[SCHEMA_NAME_MAX + 1];
    size_t region; /* its index */
    size_t run;    /* its sorted run in that region and family, the newest being 0 */
    Buffer start;  /* the rows in use lie from here to just before `stop` */
    Buffer stop;
    uint64_t bytes;
    uint64_t cells;
} FileInfo;

typedef VECTOR(FileInfo) FileList;
int table_files(Table *table, FileList *files);
void file_list_free(FileList *files);

/* ---- Maintenance. None of it changes an answer; each returns when it is done. ---- */

typedef enum CompactionKind {
    COMPACT_MINOR, /* merges each region's recent runs */
    COMPACT_MAJOR, /* leaves one run, with nothing deleted or expired in it */
} CompactionKind;

int table_flush(Table *table);
int table_compact(Table *table, CompactionKind kind);

/* Starts a region at each of these stored keys; with none, halves each region that can be. */
int table_split(Table *table, const Slice *keys, size_t count);

/* Joins the region that starts at `key` to the one before it. */
int table_merge(Table *table, Slice key);

/* A new table with the same schema, regions and cells, which shares this one's files. */
int table_clone(Table *table, Slice name);

int table_drop(Table *table);
