#include "engine/hbase/query.h"

#include "engine/base/error.h"
#include "engine/hbase/marks.h"

/* The ids that a TGet and a TScan give to the parts of a RowQuery. */
typedef struct QueryFields {
    uint8_t columns;
    uint8_t versions;
    uint8_t times;
    uint8_t cell_limit;
    uint8_t filter;
} QueryFields;

static const QueryFields get_fields = {
    .columns = 2, .versions = 5, .times = 4, .cell_limit = 12, .filter = 15};
static const QueryFields scan_fields = {
    .columns = 3, .versions = 5, .times = 6, .cell_limit = 8, .filter = 18};

/* Their other fields. */
enum { GET_ROW = 1 };
enum {
    SCAN_BEGIN = 1,
    SCAN_END = 2,
    SCAN_CACHING = 4,
    SCAN_REVERSE = 11,
    SCAN_READ_TYPE = 14,
    SCAN_ROW_LIMIT = 15,
};
enum { READ_TYPE_PREAD = 3 };

static void add_column(RowQuery *query, const Column *column)
{
    thrift_put_bytes(&query->columns, 1, column->family);
    if (!column->whole_family)
        thrift_put_bytes(&query->columns, 2, column->qualifier);
    thrift_end_struct(&query->columns);
    query->column_count++;
}

/* In HBase a family overrides its columns only if it is named after them. */
void row_query_add_columns(RowQuery *query, const Column *columns, size_t count)
{
    for (int whole = 0; whole <= 1; whole++) {
        for (size_t i = 0; i < count; i++) {
            if (columns[i].whole_family == whole)
                add_column(query, &columns[i]);
        }
    }
}

void row_query_add_marks(RowQuery *query, const Column *columns, size_t count)
{
    Buffer qualifier = {0};
    bool whole = false;
    for (size_t i = 0; i < count && !whole; i++) {
        whole = columns[i].whole_family;
        qualifier.len = 0;
        mark_qualifier(columns[i].family, columns[i].qualifier, &qualifier);
        add_column(query, &(Column){MARKS_FAMILY, buffer_slice(&qualifier), whole});
    }
    buffer_free(&qualifier);
}

void row_query_free(RowQuery *query)
{
    buffer_free(&query->columns);
    filters_free(&query->filters);
    *query = (RowQuery){0};
}

static void encode_query(const RowQuery *query, const QueryFields *fields, Buffer *out)
{
    thrift_put_header(out, fields->columns, THRIFT_LIST);
    buffer_append_byte(out, THRIFT_STRUCT);
    thrift_put_word(out, query->column_count);
    buffer_append(out, buffer_slice(&query->columns));

    thrift_put_i32(out, fields->versions, MIN(MAX(query->versions, 1), (uint32_t)INT32_MAX));
    if (query->from || query->to) {
        thrift_begin_struct(out, fields->times);
        thrift_put_i64(out, 1, query->from);
        thrift_put_i64(out, 2, query->to ? MAX(query->to, query->from) : INT64_MAX);
        thrift_end_struct(out);
    }
    if (query->cell_limit)
        thrift_put_i32(out, fields->cell_limit, query->cell_limit);
    filters_encode(&query->filters, out, fields->filter);
}

void lookup_begin(Lookup *lookup, HbaseTable *table)
{
    lookup->table = table;
    Buffer *out = hbase_table_begin(table, &lookup->rpc, "getMultiple", RPC_READ);
    lookup->gets = thrift_begin_list(out, 2, THRIFT_STRUCT);
}

void lookup_add(Lookup *lookup, Slice row, const RowQuery *query)
{
    Buffer *out = &lookup->rpc.request;
    thrift_put_bytes(out, GET_ROW, row);
    encode_query(query, &get_fields, out);
    thrift_end_struct(out);
    thrift_count(&lookup->gets);
}

/* The gateway keeps nothing between pages, so a reader may pause, and any gateway may go on. */
void lookup_begin_scan(Lookup *lookup, HbaseTable *table, const ScanPage *page,
                       const RowQuery *query)
{
    lookup->table = table;
    lookup->gets = (ThriftList){0};
    Buffer *out = hbase_table_begin(table, &lookup->rpc, "getScannerResults", RPC_READ);
    thrift_begin_struct(out, 2);
    thrift_put_bytes(out, SCAN_BEGIN, page->begin);
    thrift_put_bytes(out, SCAN_END, page->end);
    thrift_put_bool(out, SCAN_REVERSE, page->reverse);
    thrift_put_i32(out, SCAN_CACHING, page->results);
    thrift_put_i32(out, SCAN_ROW_LIMIT, page->results);
    thrift_put_i32(out, SCAN_READ_TYPE, READ_TYPE_PREAD);
    encode_query(query, &scan_fields, out);
    thrift_end_struct(out);
    thrift_put_i32(out, 3, page->results);
}

int lookup_finish(Lookup *lookup)
{
    Decoder in;
    int result = hbase_table_finish(lookup->table, &lookup->rpc, &in);
    if (result == 0)
        result = results_decode(&lookup->results, &in);
    if (result == 0 && lookup->gets.out && lookup->gets.count != lookup->results.rows.count)
        result = error_set(EPROTO, "the gateway answered for the wrong number of rows");
    return result;
}

int lookup_row(Lookup *lookup, HbaseTable *table, Slice row, const RowQuery *query, Cells *cells)
{
    lookup_begin(lookup, table);
    lookup_add(lookup, row, query);
    int result = lookup_finish(lookup);
    *cells = result < 0 ? (Cells){0} : results_cells(&lookup->results, 0);
    return result;
}

void lookup_free(Lookup *lookup)
{
    rpc_free(&lookup->rpc);
    results_free(&lookup->results);
}
