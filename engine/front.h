/* What the files that stand in front of the back ends share. */
#pragma once

#include "engine/backend.h"

/* -EROFS on a read-only store. */
int store_check_writable(const Store *store);

/* `what` is "table" or "family"; `forbidden` lists the characters that would be ambiguous. */
int schema_check_name(const char *what, Slice name, const char *forbidden);

/* Counts a change, even a failed one, which may have been made in part. Returns `result`. */
int table_changed(Table *table, int result);
