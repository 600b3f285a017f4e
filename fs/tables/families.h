/* A table's declared families. families.c also serves them as families/. */
#pragma once

#include "fs/tables/table_directory.h"

/* The family, or a refusal that says how to declare it. */
int family_find(const Schema *schema, Slice name, const Family **family);

/* The same, for a caller with no schema at hand; `options` may be NULL. */
int family_check(Table *table, Slice name, FamilyOptions *options);

/* Drops the family, whatever it holds. */
int family_drop(TableDirectory *directory, Slice name);
