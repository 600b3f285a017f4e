/* Sending the changes of a plan. */
#pragma once

#include "engine/hbase/plan.h"

/* Makes one round's changes, several requests at a time. A failure may leave some rows changed. */
int mutations_send(HbaseTable *table, Changes round);

/* Makes one row's changes if the check holds, which to HBase an empty value does for an absent
 * one. 1 if they were made, else 0. */
int mutations_send_if(HbaseTable *table, const Check *check, Changes row);

/* Deletes those versions of a cell, and their marks. */
int mutations_delete_versions(HbaseTable *table, const Cell *cell, bool with_marks,
                              const int64_t *milliseconds, size_t count);
