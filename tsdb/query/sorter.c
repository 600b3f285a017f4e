/* In the file, each row is its size in 4 bytes and 4 of padding, its bytes as in memory, and its
 * strings, padded to 8. */
#include "tsdb/query/sorter.h"

#include "engine/base/cancel.h"

enum { RECORD_HEADER_SIZE = 8 };

struct SpilledRun {
    uint64_t offset; /* of what is not yet in `buffer` */
    uint64_t end;
    Buffer buffer;
    size_t at; /* of the current record */
    uint64_t key;
    uint32_t group;
};

/* A row as it is kept. */
typedef struct KeptRow {
    Row row; /* with `count` values */
    size_t count;
    const uint32_t *columns; /* NULL unless it is sparse */
    size_t size;
} KeptRow;

static size_t sparse_row_size(size_t count)
{
    return sorter_row_size(count) + (count + count % 2) * sizeof(uint32_t);
}

static inline KeptRow row_at(const Sorter *sorter, const char *bytes)
{
    size_t sparse_count = *(const uint16_t *)(bytes + SORTER_COUNT_AT);
    size_t count = sparse_count ? sparse_count : sorter->columns;
    const Value *values = (const Value *)(bytes + sorter_values_at(count));
    return (KeptRow){{*(const int64_t *)bytes, *(const uint32_t *)(bytes + SORTER_GROUP_AT), values,
                      (const uint8_t *)bytes + SORTER_TYPES_AT},
                     count,
                     sparse_count ? (const uint32_t *)(values + count) : NULL,
                     sparse_count ? sparse_row_size(count) : sorter_row_size(count)};
}

static uint64_t time_key(const Sorter *sorter, int64_t time)
{
    return sorter->newest_first ? ~key_of_signed(time) : key_of_signed(time);
}

static inline char *add_rows(Sorter *sorter, Times times, uint32_t group, size_t size)
{
    char *first = buffer_reserve(&sorter->rows, times.count * size);
    memset(first, 0, times.count * size);
    vector_reserve(&sorter->order, sorter->order.count + times.count);
    for (size_t i = 0; i < times.count; i++) {
        *(int64_t *)(first + i * size) = times.items[i];
        *(uint32_t *)(first + i * size + SORTER_GROUP_AT) = group;
        sorter->order.items[sorter->order.count++] = (Keyed){group, sorter->rows.len + i * size};
    }
    sorter->rows.len += times.count * size;
    return first;
}

char *sorter_add(Sorter *sorter, Times times, uint32_t group)
{
    sorter->row_size = sorter_row_size(sorter->columns);
    return add_rows(sorter, times, group, sorter->row_size);
}

void sorter_add_sparse(Sorter *sorter, int64_t time, uint32_t group, const PlacedData *data)
{
    size_t count = data->count;
    if (!count || count > UINT16_MAX) {
        char *row = sorter_add(sorter, (Times){&time, 1}, group);
        for (size_t i = 0; i < count; i++)
            sorter_set(sorter, row, sorter->columns, data->items[i].column, data->items[i].datum);
        return;
    }
    char *row = add_rows(sorter, (Times){&time, 1}, group, sparse_row_size(count));
    *(uint16_t *)(row + SORTER_COUNT_AT) = (uint16_t)count;
    for (size_t i = 0; i < count; i++) {
        sorter_set(sorter, row, count, i, data->items[i].datum);
        ((uint32_t *)(row + sorter_row_size(count)))[i] = data->items[i].column;
    }
}

/* The keys are groups until this is called. */
static void sort_rows(Sorter *sorter)
{
    KeyedList *order = &sorter->order;
    keyed_sort(order->items, order->count);
    for (size_t i = 0; i < order->count; i++)
        order->items[i].key =
            time_key(sorter, *(const int64_t *)(sorter->rows.data + order->items[i].item));
    keyed_sort(order->items, order->count);
    if (sorter->limit)
        order->count = MIN(order->count, sorter->limit);
}

static void clear_rows(Sorter *sorter)
{
    sorter->rows.len = sorter->order.count = sorter->next = 0;
    arena_reset(&sorter->strings);
}

/* Sorted rows lie all over the buffer. */
static const char *row_in_order(const Sorter *sorter, size_t position)
{
    enum { AHEAD = 8 };
    if (position + AHEAD < sorter->order.count) {
        const char *later = sorter->rows.data + sorter->order.items[position + AHEAD].item;
        __builtin_prefetch(later);
        __builtin_prefetch(later + sorter->row_size / 2);
        __builtin_prefetch(later + sorter->row_size - 1);
    }
    return sorter->rows.data + sorter->order.items[position].item;
}

/* ---- Writing runs ---- */

static void append_record(const Sorter *sorter, const char *bytes, Buffer *out)
{
    size_t start = out->len;
    encode64(out, 0);
    KeptRow kept = row_at(sorter, bytes);
    buffer_append(out, (Slice){bytes, kept.size});
    for (size_t i = 0; sorter->strings.at && i < kept.count; i++)
        if (kept.row.types[i] == TYPE_STRING)
            buffer_append(out, value_text_stored(kept.row.values[i]));
    while (out->len % 8)
        buffer_append_byte(out, 0);
    store32(out->data + start, (uint32_t)(out->len - start));
}

static int spill_rows(Sorter *sorter)
{
    int result = sorter->file ? 0 : store_open_spill(sorter->store, &sorter->file);
    if (result < 0)
        return result;
    sort_rows(sorter);
    SpilledRun *run = NEW(SpilledRun);
    run->offset = sorter->file_size;
    vector_push(&sorter->runs, run);
    Buffer out = {0};
    for (size_t i = 0; result == 0 && i < sorter->order.count; i++) {
        append_record(sorter, row_in_order(sorter, i), &out);
        if (out.len >= 256 * KIB || i + 1 == sorter->order.count) {
            result = file_write(sorter->file, sorter->file_size, buffer_slice(&out));
            sorter->file_size += out.len;
            out.len = 0;
        }
    }
    buffer_free(&out);
    run->end = sorter->file_size;
    clear_rows(sorter);
    return result < 0 ? result : cancel_check();
}

int sorter_make_room(Sorter *sorter)
{
    size_t bytes =
        sorter->rows.len + sorter->strings.bytes + 2 * sorter->order.count * sizeof(Keyed);
    return bytes > sorter->memory && sorter->order.count ? spill_rows(sorter) : 0;
}

/* ---- Merging runs ---- */

/* Makes sure that `size` bytes from the current record on are in the buffer. */
static int fill_buffer(const Sorter *sorter, SpilledRun *run, size_t size)
{
    if (run->buffer.len - run->at >= size)
        return 0;
    buffer_consume(&run->buffer, run->at);
    run->at = 0;
    size_t share = MIN(MAX(sorter->memory / sorter->runs.count, 4 * KIB), 64 * KIB);
    size_t len = MIN(MAX(size, share), run->end - run->offset);
    int result = file_read(sorter->file, run->offset, buffer_reserve(&run->buffer, len), len);
    run->buffer.len += len;
    run->offset += len;
    return result;
}

/* 1 if the run has a record at `at`, else 0. */
static int load_record(const Sorter *sorter, SpilledRun *run)
{
    if (run->at == run->buffer.len && run->offset == run->end)
        return 0;
    int result = fill_buffer(sorter, run, RECORD_HEADER_SIZE);
    if (result == 0)
        result = fill_buffer(sorter, run, load32(run->buffer.data + run->at));
    if (result < 0)
        return result;
    char *bytes = run->buffer.data + run->at + RECORD_HEADER_SIZE;
    KeptRow kept = row_at(sorter, bytes);
    run->key = time_key(sorter, kept.row.time);
    run->group = kept.row.group;
    Value string = {.text = bytes + kept.size};
    for (size_t i = 0; sorter->strings.at && i < kept.count; i++) {
        if (kept.row.types[i] == TYPE_STRING) {
            ((Value *)(bytes + sorter_values_at(kept.count)))[i] = string;
            string.text += value_text_stored(string).len;
        }
    }
    return 1;
}

static bool comes_before(const SpilledRun *a, const SpilledRun *b)
{
    return a->key != b->key ? a->key < b->key : a->group < b->group;
}

static void sift_down(Sorter *sorter, size_t at)
{
    SpilledRun **heap = sorter->runs.items;
    SpilledRun *run = heap[at];
    for (size_t child; (child = 2 * at + 1) < sorter->runs.count; at = child) {
        child += child + 1 < sorter->runs.count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], run))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

static void run_free(SpilledRun *run)
{
    buffer_free(&run->buffer);
    free(run);
}

static int advance_first_run(Sorter *sorter)
{
    SpilledRun *run = sorter->runs.items[0];
    run->at += load32(run->buffer.data + run->at);
    int result = load_record(sorter, run);
    if (result == 0) {
        run_free(run);
        sorter->runs.items[0] = sorter->runs.items[--sorter->runs.count];
    }
    if (sorter->runs.count)
        sift_down(sorter, 0);
    else
        sorter->file_size = 0;
    return MIN(result, 0);
}

/* ---- Reading ---- */

int sorter_start_reading(Sorter *sorter)
{
    if (!sorter->runs.count) {
        sort_rows(sorter);
        return 0;
    }
    int result = sorter->order.count ? spill_rows(sorter) : 0;
    for (size_t i = sorter->runs.count; result >= 0 && i--;) {
        result = load_record(sorter, sorter->runs.items[i]);
        sift_down(sorter, i);
    }
    return MIN(result, 0);
}

static inline Row whole_row(Sorter *sorter, const char *bytes)
{
    KeptRow kept = row_at(sorter, bytes);
    if (!kept.columns)
        return kept.row;
    Value *values = (Value *)buffer_reserve(&sorter->spread, sorter_row_size(sorter->columns));
    uint8_t *types = memset(values + sorter->columns, TYPE_NONE, sorter->columns);
    for (size_t i = 0; i < kept.count; i++) {
        values[kept.columns[i]] = kept.row.values[i];
        types[kept.columns[i]] = kept.row.types[i];
    }
    return (Row){kept.row.time, kept.row.group, values, types};
}

int sorter_next(Sorter *sorter, Row *row)
{
    if (sorter->next < sorter->order.count) {
        *row = whole_row(sorter, row_in_order(sorter, sorter->next++));
        return 1;
    }
    int result = sorter->has_lent ? advance_first_run(sorter) : 0;
    sorter->has_lent = result == 0 && sorter->runs.count;
    if (!sorter->has_lent) {
        clear_rows(sorter);
        return result;
    }
    const SpilledRun *run = sorter->runs.items[0];
    *row = whole_row(sorter, run->buffer.data + run->at + RECORD_HEADER_SIZE);
    return 1;
}

void sorter_free(Sorter *sorter)
{
    for (size_t i = 0; i < sorter->runs.count; i++)
        run_free(sorter->runs.items[i]);
    vector_free(&sorter->runs);
    file_close(sorter->file);
    buffer_free(&sorter->rows);
    buffer_free(&sorter->spread);
    arena_free(&sorter->strings);
    vector_free(&sorter->order);
}
