/* The options of a view of a table, read into the Scan that they describe. */
#pragma once

#include "engine/table.h"
#include "fs/core/view.h"

typedef struct TableView {
    View view;
    Scan scan;
    Schema schema;
    Slice family;  /* family= */
    SliceList key; /* key= */

    /* What the scan points to. */
    SliceList rows;
    VECTOR(Column) columns;
    VECTOR(Condition) conditions;
} TableView;

/* From the path of a node under a table. Whether or not it fails, call table_view_free(). */
int table_view_read(TableView *view, Node *node);

/* The same, from the words of a command or a request. */
int table_view_parse(TableView *view, Node *node, const Slice *words, size_t count);

void table_view_free(TableView *view);

/* Whether any option narrows what is read. */
bool table_view_selects(const TableView *view);

/* The family whose qualifiers may go without "F:": family=, or the only one. Else empty. */
Slice table_view_bare_family(const TableView *view);

/* "F" or "F:Q", which must be declared. */
int column_parse(const Schema *schema, Slice text, Column *column);
