/* The embedded engine's side of backend.h, by the file that each is in. */
#pragma once

#include "engine/backend.h"

extern const TableOps lsm_table_ops;

/* catalog.c */
void lsm_destroy_table(Table *base);

/* families.c */
int lsm_schema(Table *base, Schema *schema);
int lsm_add_family(Table *base, const Family *family);
int lsm_alter_family(Table *base, const Family *family);
int lsm_drop_family(Table *base, Slice name);
int lsm_erase(Table *base, Slice family, KeyRange range);

/* write.c */
int lsm_reserve(Store *base, size_t bytes);
int lsm_write(Table *base, const Check *check, Batch *batch);
int lsm_delete_versions(Table *base, const Cell *cell, const int64_t *times, size_t count);

/* read/ */
int lsm_snapshot(Table *base, Snapshot **snapshot);
int lsm_scan(Snapshot *base, const Scan *scan, Scanner **scanner);
int lsm_bound(Snapshot *base, const Scan *scan, ScanBound *bound);
int lsm_bound_columns(Snapshot *base, const Scan *scan, size_t *count);

/* regions.c */
int lsm_regions(Table *base, RegionList *regions);
int lsm_files(Table *base, FileList *files);

/* split.c */
int lsm_split(Table *base, const Slice *keys, size_t count);
int lsm_merge(Table *base, Slice key);

/* metrics.c */
void lsm_metrics(Store *base, Buffer *out);

/* repair/backup.c */
int lsm_backup(Store *base, Backup **backup);
