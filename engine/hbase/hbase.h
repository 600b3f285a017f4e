/* The cluster back end: a store whose tables lie in HBase, reached through its Thrift2 gateway. */
#pragma once

#include "engine/store.h"

#define HBASE_SCHEME "hbase://"
#define HBASE_TIMEOUT_DEFAULT (10 * SECOND)

enum { HBASE_CELL_MAX_DEFAULT = 10 << 20 };

typedef struct HbaseOptions {
    /* hbase://HOST[:PORT][,HOST[:PORT]...][/NAMESPACE]. With no namespace, all are shown. */
    const char *address;
    Clock *clock; /* dates versions; it must outlive the store */
    size_t memory;
    int64_t timeout; /* how long a request is tried for */
    size_t cell_max; /* the cluster's hbase.client.keyvalue.maxsize, which it does not tell */
    bool sync;       /* every write waits for the cluster's disks */
    bool read_only;
    bool drop_foreign; /* tables that cellfs did not create may be dropped and emptied */
} HbaseOptions;

/* Fails unless a gateway answers. Opening changes nothing in the cluster. */
int hbase_open(const HbaseOptions *options, Store **store);
