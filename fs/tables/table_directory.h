/*
 * tables/T, and what the nodes below it share. There is one for each table that has been visited,
 * from then until the table is dropped or unmounted.
 */
#pragma once

#include "engine/table.h"
#include "fs/core/caller.h"
#include "fs/core/tree.h"
#include "fs/tables/browse/history.h"
#include "fs/tables/browse/long_names.h"
#include "fs/tables/browse/marks.h"
#include "fs/tables/browse/sweepers.h"

/* The last row that a view with limit= reaches, as of one state of the table. */
typedef struct ViewEnd {
    uint64_t view; /* its inode number */
    uint64_t change_count;
    int64_t time;
    Buffer row; /* empty if the limit is not reached */
} ViewEnd;

typedef struct TableDirectory {
    Node node;
    Table *table;
    Marks marks;
    LongNames *long_names; /* these two are shared by all tables, which bounds their memory */
    Histories *histories;
    Sweepers sweepers;

    pthread_mutex_t lock; /* for what follows; taken before a draft's own */
    GQueue drafts;        /* cells that are open for writing */
    ViewEnd view_end;

    pthread_mutex_t settings_lock; /* a family's options are read, changed and written back */
} TableDirectory;

/* Takes the table over. */
TableDirectory *table_directory_new(Node *tables, Slice name, Table *table);

/* The table that a node lies in. */
TableDirectory *table_directory_of(Node *node);

static inline Table *table_of(Node *node)
{
    return table_directory_of(node)->table;
}

/* Drops the table, whatever it holds. */
int table_directory_drop(TableDirectory *directory);

/* For tables.c: lets go of a directory whose table has been dropped. */
void tables_forget(TableDirectory *directory);
