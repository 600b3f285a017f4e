/* What to ask HBase of each row, and lookups that ask it. */
#pragma once

#include "engine/hbase/cluster.h"
#include "engine/hbase/filter.h"
#include "engine/hbase/results.h"

/* All zeroes asks for the newest version of every cell. */
typedef struct RowQuery {
    Buffer columns; /* encoded */
    uint32_t column_count;
    uint32_t versions;
    int64_t from;        /* milliseconds, inclusive */
    int64_t to;          /* exclusive; 0 means no end */
    uint32_t cell_limit; /* for each result of a scan, or each family of a lookup; 0 for none */
    Filters filters;
} RowQuery;

/* They may overlap. */
void row_query_add_columns(RowQuery *query, const Column *columns, size_t count);

/* Asks for the marks of those columns. Call it once. */
void row_query_add_marks(RowQuery *query, const Column *columns, size_t count);

void row_query_free(RowQuery *query);

/* Where a scan begins, inclusive, and ends, exclusive, in its own direction. */
typedef struct ScanPage {
    Slice begin;
    Slice end;
    bool reverse;
    uint32_t results;
} ScanPage;

/* A request for rows, and its answer. All zeroes is ready to begin, as is one that has finished. */
typedef struct Lookup {
    HbaseTable *table;
    Rpc rpc;
    ThriftList gets;
    Results results;
} Lookup;

/* Has one result for each lookup_add(), in order. */
void lookup_begin(Lookup *lookup, HbaseTable *table);
void lookup_add(Lookup *lookup, Slice row, const RowQuery *query);

/* Has up to `page->results`, of which a row that passes the cell limit takes several. */
void lookup_begin_scan(Lookup *lookup, HbaseTable *table, const ScanPage *page,
                       const RowQuery *query);

int lookup_finish(Lookup *lookup);

/* A whole lookup of one row. */
int lookup_row(Lookup *lookup, HbaseTable *table, Slice row, const RowQuery *query, Cells *cells);

void lookup_free(Lookup *lookup);
