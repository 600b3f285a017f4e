/*
 * What the files of the HBase back end share.
 *
 *   tables by name   store.c, names.c
 *   schemas          table.c, descriptor.c; to change one, admin.c, families.c, regions.c
 *   writing          write.c -> plan.c (with edits.c, existing.c, marks.c) -> mutations.c
 *   reading          scanner.c -> pages.c or wide_row.c (with reading.c) -> query.c, results.c
 *   requests         rpc.c -> gateways.c, socket.c; what goes over the wire, thrift.c, filter.c
 *
 * Nothing is kept here but descriptors, and those only for a moment: every read asks the cluster,
 * and a write returns once the cluster has it. Only `altering` is held across a request.
 */
#pragma once

#include "engine/backend.h"
#include "engine/hbase/descriptor.h"
#include "engine/hbase/hbase.h"
#include "engine/hbase/names.h"
#include "engine/hbase/rpc.h"

typedef struct HbaseTable HbaseTable;

typedef struct Cluster {
    Store store;
    HbaseOptions options;
    Slice namespace; /* the only one that is shown, or empty; it points into `address` */
    char *address;
    Gateways gateways;
    atomic_size_t scanners;

    pthread_mutex_t lock; /* guards `tables`, and what each table says that it guards */
    VECTOR(HbaseTable *) tables;
} Cluster;

/* The last put of a batch, if its time had a fraction of a millisecond: see plan.c. */
typedef struct LastPut {
    uint64_t cell_hash;
    int64_t time;
    uint64_t change_count; /* the table's after that batch; any other change may have deleted it */
} LastPut;

struct HbaseTable {
    Table table;
    Cluster *cluster;
    HbaseName name;
    atomic_bool dropped;

    /* Held through each change to the schema, before the cluster's lock. A setting is changed by
     * sending the whole descriptor, which would drop a family that had been added meanwhile. */
    pthread_mutex_t altering;

    /* Guarded by the cluster's lock. */
    Descriptor *descriptor;
    int64_t described_at;  /* on the steady clock: when it was asked for */
    int64_t latest_put;    /* the greatest times that this mount has written, in milliseconds */
    int64_t latest_delete; /* only where deletes mask later puts */
    LastPut last_put;
};

static inline HbaseTable *hbase_table_of(Table *table)
{
    return CONTAINER_OF(table, HbaseTable, table);
}

/* HBase finds a row's region by a key that adds the table's name and a number to the row. */
static inline size_t hbase_table_row_max(const HbaseTable *table)
{
    return KEY_MAX - table->name.whole.len - strlen(",,99999999999999");
}

/* ---- store.c ---- */

/* Lets go of a table that has been dropped. */
void cluster_forget(Cluster *cluster, HbaseTable *table);

/* -EFBIG if HBase would refuse a cell of so many bytes, its key included. */
int cluster_check_cell(const Cluster *cluster, size_t bytes);

/* ---- table.c ---- */

/* Takes over `name`. */
HbaseTable *hbase_table_new(Cluster *cluster, TableSpace space, Slice shown, HbaseName name);

/* Each gives a reference. The first may be half a second old; the second is asked for now. */
int hbase_table_describe(HbaseTable *table, Descriptor **descriptor);
int hbase_table_refresh(HbaseTable *table, Descriptor **descriptor);

/* -ENOENT unless the table has the family. May replace `*descriptor` with a newer one. */
int hbase_table_find_family(HbaseTable *table, Descriptor **descriptor, Slice name,
                            const Family **family);

/* Begins a call whose first argument is the table, and finishes one, explaining any refusal. */
Buffer *hbase_table_begin(HbaseTable *table, Rpc *rpc, const char *method, RpcKind kind);
int hbase_table_finish(HbaseTable *table, Rpc *rpc, Decoder *value);

/* ---- The rest of TableOps ---- */

int admin_create(Cluster *cluster, const HbaseName *name);
int admin_add_family(Table *table, const Family *family);
int admin_alter_family(Table *table, const Family *family);
int admin_drop_family(Table *table, Slice name);
int admin_set_layout(Table *table, KeyLayout layout);
int admin_set_split_size(Table *table, uint64_t bytes);
int admin_erase(Table *table, Slice family, KeyRange range);
int admin_regions(Table *table, RegionList *regions);
int admin_split(Table *table, const Slice *keys, size_t count);
int admin_drop(Table *table);

int hbase_write(Table *table, const Check *check, Batch *batch);
int hbase_delete_versions(Table *table, const Cell *cell, const int64_t *times, size_t count);

/* The keys are stored ones. */
int hbase_scan(HbaseTable *table, const Scan *scan, Scanner **scanner);
