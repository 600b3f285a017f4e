/*
 * Pages start small, for the reader who wants a few rows, and grow to a few megabytes. Once a scan
 * has shown itself to be long, the next page is asked for before this one is read.
 */
#include "engine/hbase/pages.h"

#include "engine/base/error.h"

enum { PAGE_FIRST = 64, PAGE_MAX = 16384, PAGE_GROWTH = 8, ROW_CELLS = 1024 };

/* Each scan that reads ahead holds a connection, and so one of the gateway's threads. */
enum { READ_AHEAD_SCANNERS = 16 };

#define PAGE_BYTES (2 * MIB)
#define PAGE_BYTES_MAX (16 * MIB) /* past this, it is asked for again with fewer rows */

void pages_init(Pages *pages, const Reading *reading)
{
    const Scan *scan = &reading->scan;
    *pages = (Pages){
        .reading = reading,
        .size = scan->limit ? (uint32_t)MIN(scan->limit, PAGE_FIRST * PAGE_GROWTH) : PAGE_FIRST,
        .cell_limit = ROW_CELLS,
        .finished = key_range_is_empty(scan->range) || !reading->columns.count,
    };
    reading->table->cluster->scanners++;
}

void pages_deinit(Pages *pages)
{
    Cluster *cluster = pages->reading->table->cluster;
    budget_refund(&cluster->store.budget, pages->charged);
    cluster->scanners--;
    lookup_free(&pages->lookups[0]);
    lookup_free(&pages->lookups[1]);
    buffer_free(&pages->last_key);
}

static void build_query(const Pages *pages, RowQuery *query)
{
    const Reading *reading = pages->reading;
    const Scan *scan = &reading->scan;
    bool filtered = !pages->plain && !scan->rows;
    if (filtered && scan->match)
        filters_add_match(&query->filters, scan->match);
    row_query_add_columns(query, reading->tested.items, reading->tested.count);
    bool has_times = reading->from || reading->to;
    /* To count the rows that pass a condition takes no other column. */
    if (!scan->keys_only || !scan->condition_count || scan->column_count || has_times)
        row_query_add_columns(query, reading->columns.items, reading->columns.count);

    /* Conditions test the newest version, even if it is outside the scan's times. */
    bool all_times = has_times && (scan->condition_count || pages->plain);
    query->from = all_times ? 0 : reading->from;
    query->to = all_times ? 0 : reading->to;
    if (scan->first_qualifier.len || (scan->keys_only && !scan->condition_count && !all_times)) {
        filters_add_first_cell(&query->filters);
        filters_add_no_values(&query->filters);
        return;
    }
    query->versions = all_times ? VERSIONS_ALL : scan->versions;
    if (reading->with_marks)
        row_query_add_marks(query, reading->columns.items, reading->columns.count);
    for (size_t i = 0; filtered && i < scan->condition_count; i++)
        filters_add_condition(&query->filters, &scan->conditions[i], scan->reverse);
    /* HBase cannot both cut rows and test them. */
    query->cell_limit = filtered && scan->condition_count ? 0 : pages->cell_limit;
}

static int begin_lookups(Pages *pages, Lookup *lookup, const RowQuery *query)
{
    const Scan *scan = &pages->reading->scan;
    lookup_begin(lookup, pages->reading->table);
    size_t at = pages->next_lookup;
    for (; at < scan->row_count && lookup->gets.count < pages->size; at++) {
        int passes = reading_test_key(pages->reading, scan->rows[at]);
        if (passes < 0)
            return passes;
        if (passes)
            lookup_add(lookup, scan->rows[at], query);
    }
    pages->end_lookup = at;
    return 0;
}

/* A key that is less than `key`, and seldom has another between them. Empty if there is none. */
static void key_somewhat_before(Slice key, Buffer *before)
{
    buffer_assign(before, key);
    if (!key.len || !key.data[key.len - 1]) {
        before->len -= key.len > 0;
        return;
    }
    before->data[key.len - 1] = (char)((uint8_t)key.data[key.len - 1] - 1);
    buffer_append(before, slice_head(SLICE("\xff\xff\xff\xff"), KEY_MAX - key.len));
}

static void begin_scan(Pages *pages, Lookup *lookup, RowQuery *query)
{
    const Scan *scan = &pages->reading->scan;
    Slice last = buffer_slice(&pages->last_key);
    Buffer key = {0};
    ScanPage page = {scan->range.start, scan->range.stop, scan->reverse, pages->size};
    if (scan->reverse) {
        page.begin = last.len ? last : scan->range.stop;
        if (page.begin.len)
            filters_add_row_before(&query->filters, page.begin);
        key_somewhat_before(scan->range.start, &key);
        page.end = buffer_slice(&key);
    } else if (last.len) {
        if (last.len < pages->reading->row_max)
            key_successor(last, &key);
        else
            key_prefix_stop(slice_head(last, pages->reading->row_max), &key);
        page.begin = buffer_slice(&key);
        pages->finished = !key.len || !key_before_stop(page.begin, page.end);
    }
    lookup_begin_scan(lookup, pages->reading->table, &page, query);
    buffer_free(&key);
}

static Lookup *next_page(Pages *pages)
{
    return &pages->lookups[!pages->current];
}

/* May find instead that the scan is finished. */
static int request_page(Pages *pages)
{
    RowQuery query = {0};
    int result = 0;
    build_query(pages, &query);
    if (pages->reading->scan.rows) {
        result = begin_lookups(pages, next_page(pages), &query);
        pages->finished = !next_page(pages)->gets.count;
    } else {
        begin_scan(pages, next_page(pages), &query);
    }
    row_query_free(&query);
    if (pages->size > 1)
        next_page(pages)->rpc.reply_max = PAGE_BYTES_MAX;
    next_page(pages)->rpc.patient = pages->plain;
    pages->requested = result == 0;
    return result;
}

/* After a page that was too large or too slow, asks for less. False if there is no less. */
static bool ease(Pages *pages, int result)
{
    const Reading *reading = pages->reading;
    bool filters = reading->scan.match || reading->tested.count || reading->from || reading->to;
    if (result == -EMSGSIZE && pages->size > 1) {
        pages->size = MAX(pages->size / 32, 1);
    } else if ((result == -EMSGSIZE || result == -ETIMEDOUT) && filters && !pages->plain) {
        pages->size = MIN(pages->size, PAGE_FIRST);
        pages->plain = true;
    } else if (result == -EMSGSIZE && pages->cell_limit > 1) {
        pages->cell_limit = 1;
    } else {
        return false;
    }
    return true;
}

/* Notes where the page ended, and sizes the next by this one's bytes. */
static void take_stock(Pages *pages, const Lookup *page)
{
    const Scan *scan = &pages->reading->scan;
    Cluster *cluster = pages->reading->table->cluster;
    size_t count = page->results.rows.count;
    pages->next_lookup = pages->end_lookup;
    pages->finished = scan->rows ? pages->next_lookup == scan->row_count : count < pages->size;
    if (count && !scan->rows)
        buffer_assign(&pages->last_key, page->results.rows.items[count - 1].key);
    pages->fetched += count;

    /* Two pages and their cells take about five times the bytes of one. */
    size_t share = cluster->store.budget.limit / 8 / cluster->scanners / 5;
    size_t fitting = MIN(share, PAGE_BYTES) * count / page->rpc.reply.len;
    pages->size = (uint32_t)MAX(MIN(MIN(fitting, PAGE_MAX), count * PAGE_GROWTH), 1);
    if (scan->limit > pages->fetched)
        pages->size = (uint32_t)MIN(pages->size, scan->limit - pages->fetched);

    size_t held = 2 * (page->rpc.reply.capacity + page->results.cells.capacity * sizeof(Cell));
    budget_charge(&cluster->store.budget, held);
    budget_refund(&cluster->store.budget, pages->charged);
    pages->charged = held;
}

static int read_ahead(Pages *pages)
{
    const Reading *reading = pages->reading;
    bool enough = reading->scan.limit && pages->fetched >= reading->scan.limit;
    if (pages->finished || enough || pages->fetched <= PAGE_FIRST * PAGE_GROWTH ||
        reading->table->cluster->scanners > READ_AHEAD_SCANNERS)
        return 0;
    int result = request_page(pages);
    if (result == 0 && !pages->finished)
        rpc_send(&next_page(pages)->rpc);
    return result;
}

static int turn_page(Pages *pages)
{
    int result = 0;
    do {
        result = pages->requested ? 0 : request_page(pages);
        if (result < 0 || pages->finished)
            return result;
        pages->requested = false;
        result = lookup_finish(next_page(pages));
    } while (result < 0 && ease(pages, result));
    if (result < 0)
        return result;
    pages->current = !pages->current;
    pages->next_row = 0;
    take_stock(pages, &pages->lookups[pages->current]);
    return read_ahead(pages);
}

/* 0 for a result that is no row of the scan, or is the rest of the one before. */
static int take_row(Pages *pages, PageRow *row)
{
    const Scan *scan = &pages->reading->scan;
    const Results *results = &pages->lookups[pages->current].results;
    size_t index = pages->next_row++;
    const ResultRow *found = &results->rows.items[index];
    if (!found->count || (index && found[-1].partial && slice_equal(found[-1].key, found->key)))
        return 0;
    bool cut = scan->rows ? found->count >= pages->cell_limit : found->partial;
    *row = (PageRow){found->key, results_cells(results, index), !cut && !scan->first_qualifier.len};
    return scan->rows ? 1 : reading_test_key(pages->reading, found->key);
}

int pages_next(Pages *pages, PageRow *row)
{
    int result = 0;
    while (result == 0) {
        if (pages->next_row < pages->lookups[pages->current].results.rows.count)
            result = take_row(pages, row);
        else if (pages->finished)
            break;
        else
            result = turn_page(pages);
    }
    return result;
}
