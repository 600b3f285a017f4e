/* Flushing: from a head to chunks on the live shelf. */
#include "tsdb/storage/journal.h"
#include "tsdb/storage/meta.h"
#include "tsdb/storage/storage.h"
#include "tsdb/util/keyed.h"

typedef struct Flush {
    Editor editor;
    const Head *head;
    Buffer rows;
    FrameBuilder builder;
} Flush;

/* The head's entries in the order of their chunks' keys. */
static KeyedList order_entries(const Head *head)
{
    KeyedList order = {0};
    vector_reserve(&order, head->entries.count);
    for (size_t i = 0; i < head->entries.count; i++) {
        const Series *series = head->entries.items[i].series;
        vector_push(&order, (Keyed){(uint64_t)series->measurement << 32 | series->id, i});
    }
    keyed_sort(order.items, order.count);
    return order;
}

/* This comes first: if the flush is cut short, replayed rows must not pass for the newest, or they
 * would be put beside the chunks that already hold them. */
static int save_series_pages(Database *database, const Head *head)
{
    Batch batch = {0};
    int result = 0;
    pthread_mutex_lock(&database->lock);
    bool *saved = NEW_ARRAY(bool, database->catalog->series.count / SERIES_PAGE + 1);
    for (size_t i = 0; result == 0 && i < head->entries.count; i++) {
        uint32_t page = head->entries.items[i].series->id / SERIES_PAGE;
        if (!saved[page])
            result = meta_put_series_page(&batch, database->catalog, page);
        saved[page] = true;
    }
    if (result == 0)
        result = database_write(database, &batch);
    pthread_mutex_unlock(&database->lock);
    free(saved);
    batch_free(&batch);
    return result;
}

/* The first rows, up to a bounded size, with all that share the time of the last. */
static Slice first_rows(Slice rows)
{
    size_t at = 0;
    int64_t time = NO_START;
    if (rows.len <= MIB)
        return rows;
    for (; at < rows.len && (at < MIB || row_time(rows.data + at) == time);
         at += row_size(rows.data + at))
        time = row_time(rows.data + at);
    return slice_head(rows, at);
}

static int flush_series(Flush *flush, Measurement *measurement, const HeadEntry *entry)
{
    flush->rows.len = 0;
    head_collect(flush->head, entry, &flush->rows);
    if (entry->late)
        rows_sort(flush->rows.data, flush->rows.len);

    Place place = {measurement, entry->series->id, SHELF_LIVE};
    int result = 0;
    for (Slice rest = buffer_slice(&flush->rows); result == 0 && rest.len;) {
        Slice rows = first_rows(rest);
        rest = slice_skip(rest, rows.len);
        rows_decode(rows, NULL, &flush->builder);
        Frame frame = frame_builder_frame(&flush->builder);
        result = (entry->late ? editor_insert : editor_put)(&flush->editor, place, &frame);
        frame_builder_clear(&flush->builder);
        if (result == 0)
            result = (rest.len ? editor_commit : editor_checkpoint)(&flush->editor);
    }
    return result;
}

static Measurement *measurement_at(Database *database, uint32_t id)
{
    pthread_mutex_lock(&database->lock);
    Measurement *measurement = database->catalog->measurements.items[id];
    pthread_mutex_unlock(&database->lock);
    return measurement;
}

static int write_chunks(Database *database, const Head *head)
{
    Flush flush = {.head = head};
    int result = editor_open(&flush.editor, database);
    flush.editor.written_at = head->last_write;
    KeyedList order = order_entries(head);
    Measurement *measurement = NULL;
    for (size_t i = 0; result == 0 && i < order.count; i++) {
        const HeadEntry *entry = &head->entries.items[order.items[i].item];
        if (!measurement || measurement->id != entry->series->measurement)
            measurement = measurement_at(database, entry->series->measurement);
        result = flush_series(&flush, measurement, entry);
    }
    vector_free(&order);
    buffer_free(&flush.rows);
    frame_builder_free(&flush.builder);
    return editor_finish(&flush.editor, result);
}

/* Moves the start of the journal past the head in one write, since a replay of only its older cells
 * would bring back overwritten values. Then the cells can go at leisure. */
static int retire_head(Database *database, Head *head)
{
    uint64_t start = database->journal_start;
    pthread_mutex_lock(&database->lock);
    int result = database_write_settings(database, &database->settings, head->journal_end);
    if (result == 0) {
        database->journal_start = head->journal_end;
        head_clear(head, database->catalog);
        database_account(database);
    }
    pthread_mutex_unlock(&database->lock);
    return result < 0 ? result : journal_trim(database, start, database->journal_start);
}

static int flush_head(Database *database, Head *head)
{
    if (!head->entries.count)
        return 0;
    int result = save_series_pages(database, head);
    if (result == 0)
        result = write_chunks(database, head);
    if (result == 0)
        result = retire_head(database, head);
    if (result == 0) {
        counter_add(&database->tsdb->figures.flushes, 1);
        return 0;
    }
    /* Some rows may be in chunks now, so the next attempt has to merge. */
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; i < head->entries.count; i++)
        head->entries.items[i].late = true;
    pthread_mutex_unlock(&database->lock);
    return result;
}

int storage_flush(Database *database)
{
    int result = flush_head(database, &database->heads[!database->filling]);
    if (result < 0)
        return result;
    pthread_mutex_lock(&database->lock);
    Head *head = &database->heads[database->filling];
    head->journal_end = database->journal_end;
    database->filling = !database->filling;
    pthread_mutex_unlock(&database->lock);
    return flush_head(database, head);
}

bool storage_has_unflushed(Database *database, const Measurement *measurement, TimeRange range)
{
    pthread_mutex_lock(&database->lock);
    bool found = range_overlaps(measurement->unflushed[0].range, range) ||
                 range_overlaps(measurement->unflushed[1].range, range);
    pthread_mutex_unlock(&database->lock);
    return found;
}
