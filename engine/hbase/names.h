/*
 * Tables' names, as a mount shows them and as HBase has them.
 *
 * A user's table keeps its name, with "NAMESPACE:" before it unless it is in the mount's own. One
 * that holds time series is "cellfs-series.NAME" in the mount's namespace, with each byte of NAME
 * that HBase would refuse, and '.', written ".XX".
 */
#pragma once

#include "engine/store.h"

typedef struct HbaseName {
    Buffer whole; /* NAMESPACE:QUALIFIER */
    Slice namespace;
    Slice qualifier;
} HbaseName;

int namespace_check(Slice namespace);

/* `mounted` is the only namespace that the mount shows, or empty. */
int hbase_name_make(Slice mounted, TableSpace space, Slice shown, HbaseName *name);

/* The reverse. False if that table is not shown in this space. */
bool hbase_name_show(Slice mounted, TableSpace space, Slice namespace, Slice qualifier,
                     Buffer *shown);

/* Appends the fields of a TTableName, and its end. */
void hbase_name_encode(const HbaseName *name, Buffer *out);
