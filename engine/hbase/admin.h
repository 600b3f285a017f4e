/* Changes to a table's schema. Only a user's command ever leads here. */
#pragma once

#include "engine/hbase/cluster.h"

/* A change to one table, made in the light of its present descriptor. */
typedef struct Admin {
    HbaseTable *table;
    Descriptor *descriptor;
    Rpc rpc;
} Admin;

/* Waits for any other change to the table. Call admin_close() even if it fails. */
int admin_open(Admin *admin, Table *table);

/* Sees that the next look at the schema asks HBase. Returns `result`. */
int admin_close(Admin *admin, int result);

/* Begins a call whose first argument is a struct. The second fills that with the table's name. */
Buffer *admin_begin(Rpc *rpc, Cluster *cluster, const char *method);
Buffer *admin_begin_on_table(Admin *admin, const char *method);

/* These refuse a table that cellfs did not create; the first not with `drop_foreign`. */
int admin_check_may_lose_data(const Admin *admin);
int admin_check_own(const Admin *admin, const char *what);

/* An empty value removes it. */
int admin_set_attribute(Admin *admin, Slice key, Slice value);

int admin_delete_table(Admin *admin);
