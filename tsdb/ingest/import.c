#include "tsdb/ingest/import.h"

#include "tsdb/sharing.h"
#include "tsdb/storage/journal.h"

#include <glib.h>

int ingest_open(Database *database, Slice dialect, Ingest **ingest)
{
    int result = sharing_claim(database);
    if (result == 0)
        result = database_check_writable(database);
    if (result < 0)
        return result;
    *ingest = NEW(Ingest);
    (*ingest)->database = database_retain(database);
    (*ingest)->dialect = hash_bytes(dialect);
    (*ingest)->history.most = MIN(store_budget(database->store)->limit / 2048 + 64, 1 << 18);
    return 0;
}

void ingest_close(Ingest *ingest)
{
    if (!ingest)
        return;
    history_forget(&ingest->history);
    buffer_free(&ingest->rows);
    vector_free(&ingest->effects);
    vector_free(&ingest->unsaved);
    batch_free(&ingest->batch);
    budget_refund(store_budget(ingest->database->store), ingest->charged);
    database_release(ingest->database);
    free(ingest);
}

uint64_t ingest_overwrites(const Ingest *ingest, bool *at_least)
{
    *at_least = ingest->history.shortened;
    return ingest->overwrites;
}

/* If the database cannot take points, it still seems to until the commit, which then fails: the
 * fault is not in any of them. */
static void hold(Ingest *ingest)
{
    Database *database = ingest->database;
    ingest->refusal.result = ingest->no_room.result = 0;
    failure_keep(&ingest->refusal, sharing_claim(database));
    failure_keep(&ingest->refusal, tsdb_relieve(database->tsdb, ingest->rows.capacity));
    pthread_mutex_lock(&database->gate);
    failure_keep(&ingest->refusal, database_check_writable(database));
    pthread_mutex_lock(&database->lock);
    ingest->holding = true;
    ingest->catalog = database->catalog;
    ingest->now = database_now(database);
    ingest->stamp_is_fresh = false;

    int64_t longest = 0;
    for (size_t i = 0; i < database->settings.tier_count; i++)
        longest = MAX(longest, database->settings.tiers[i].retention);
    ingest->oldest_accepted = longest == KEEP_FOREVER ? NO_START : time_add(ingest->now, -longest);
}

bool ingest_recall(Ingest *ingest, Slice spelling)
{
    if (!ingest->holding)
        hold(ingest);
    const Catalog *catalog = ingest->catalog;
    uint32_t id;
    ingest->has_spelling = true;
    ingest->spelling = spelling_of(spelling, catalog->seed ^ ingest->dialect);
    bool known = spellings_find(&catalog->spellings, ingest->spelling, &id);
    ingest->recalled = known ? catalog->series.items[id] : NULL;
    /* Series mostly come round in the order that they first came in. */
    if (known && id + 2 < catalog->series.count && catalog->series.items[id + 2])
        spellings_prefetch(&catalog->spellings, catalog->series.items[id + 2]->spelling_hash);
    return known;
}

/* ---- Times ---- */

static void take_stamp(Ingest *ingest)
{
    Database *database = ingest->database;
    Clock *clock = store_clock(database->store);
    ingest->stamp = time_multiply(clock_wall(clock), NANOS_PER_MICRO);
    ingest->stamped_at = clock_steady(clock);
    ingest->stamp_is_fresh = true;
    ingest->nudges = 0;
}

/* One scrape comes in several writes, so those that follow one another closely share a time. */
static void check_stamp(Ingest *ingest)
{
    if (ingest->stamp_is_fresh || ingest->stamp_is_checked)
        return;
    int64_t now = clock_steady(store_clock(ingest->database->store));
    if (!ingest->stamp || now - ingest->stamp_used_at > 200 * MILLISECOND ||
        now - ingest->stamped_at > 2 * SECOND)
        take_stamp(ingest);
    ingest->stamp_used_at = now;
    ingest->stamp_is_checked = true;
}

/* Whether a point at the stamp could overwrite one, of this import or another. */
static bool stamp_is_taken(Ingest *ingest, const Series *series, FieldMask fields)
{
    if (!series || series->newest < ingest->stamp)
        return false;
    FieldMask own = history_find(&ingest->history, series, ingest->stamp);
    return own ? own & fields : series->newest < time_add(ingest->stamp, NANOS_PER_SECOND);
}

static int64_t choose_time(Ingest *ingest, const Series *series, FieldMask fields)
{
    check_stamp(ingest);
    if (!ingest->stamp_is_fresh && stamp_is_taken(ingest, series, fields))
        take_stamp(ingest);
    if (!stamp_is_taken(ingest, series, fields))
        return ingest->stamp;
    if (series->newest < time_add(ingest->stamp, NANOS_PER_SECOND))
        return series->newest + 1;
    return ingest->stamp + ++ingest->nudges;
}

static int refuse_time(int64_t time, int code, const char *reason)
{
    GDateTime *date = g_date_time_new_from_unix_utc(floor_divide(time, NANOS_PER_SECOND));
    char *text = g_date_time_format_iso8601(date);
    error_describe("the time %s %s", text, reason);
    g_free(text);
    g_date_time_unref(date);
    return -code;
}

static int check_time(const Ingest *ingest, const Subject *subject, int64_t time)
{
    if (time == NO_START || time == NO_END)
        return error_set(ERANGE, "the time is out of range; times lie in the years 1677 to 2262");
    if (time < ingest->oldest_accepted)
        return refuse_time(time, ERANGE,
                           "is older than the retention of every tier; check the time and "
                           "precision=, or lengthen a retention");
    const Seals *seals = subject->measurement ? &subject->measurement->seals : NULL;
    if (seals && !seals_are_empty(seals) &&
        seals_cover(seals, subject->series ? subject->series->id : NO_SERIES, time))
        return refuse_time(time, EPERM,
                           "is sealed: its points were freed or removed from a tier while other "
                           "tiers keep them, so one written again would count twice; to replace "
                           "them, delete that range first");
    return 0;
}

/* ---- Points ---- */

static FieldMask mask_of_fields(const Measurement *measurement, const Point *point)
{
    FieldMask fields = 0;
    for (size_t i = 0; i < point->field_count; i++) {
        const Field *field =
            measurement ? measurement_find_field(measurement, point->fields[i].name) : NULL;
        fields |= field ? field_mask(field->id) : 0;
    }
    return fields;
}

static void append_row(Ingest *ingest, const Point *point, const Subject *subject, int64_t time)
{
    size_t room = ROW_HEADER + point->field_count * ROW_FIELD_MAX;
    for (size_t i = 0; subject->measurement->string_bytes && i < point->field_count; i++)
        room += point->fields[i].type == TYPE_STRING ? point->fields[i].text.len : 0;
    char *row = buffer_reserve(&ingest->rows, room);
    char *at = row + ROW_HEADER;
    Field *const *order = subject->measurement->field_order.items;
    FieldMask fields = 0;
    for (size_t i = 0; i < point->field_count; i++) {
        uint32_t id = order[i]->id;
        at = row_store_field(at, id, &point->fields[i]);
        fields |= field_mask(id);
    }
    Series *series = subject->series;
    row_set_header(row, series->id, (size_t)(at - row), time);
    buffer_commit(&ingest->rows, at);

    if (time <= series->newest && history_find(&ingest->history, series, time) & fields)
        ingest->overwrites++;
    history_add(&ingest->history, series, time, fields);
    vector_push(&ingest->effects, series_take_row(series, time, fields));
}

static int add_point(Ingest *ingest, Point *point)
{
    Catalog *catalog = ingest->catalog;
    Subject subject = {NULL, ingest->recalled};
    int result = 0;
    if (!point->field_count)
        return error_set(EINVAL, "a point needs at least one field");
    if (subject.series)
        subject.measurement = catalog->measurements.items[subject.series->measurement];
    else
        result = naming_find_subject(ingest, point, &subject);
    if (result < 0)
        return result;

    int64_t time = point->time;
    if (!point->timed) {
        bool may_clash = subject.series && subject.series->newest >= ingest->stamp;
        time = choose_time(ingest, subject.series,
                           may_clash ? mask_of_fields(subject.measurement, point) : UINT64_MAX);
    }
    result = check_time(ingest, &subject, time);
    if (result == 0)
        result = naming_admit(ingest, point, &subject);
    if (result < 0)
        return result;
    if (ingest->has_spelling && !ingest->recalled) {
        spellings_add(&catalog->spellings, ingest->spelling, subject.series->id,
                      2 * catalog->series_count + 1024);
        subject.series->spelling_hash = ingest->spelling.hash;
    }
    append_row(ingest, point, &subject, time);
    return 0;
}

int ingest_add(Ingest *ingest, Point *point)
{
    if (!ingest->holding)
        hold(ingest);
    int result = ingest->refusal.result < 0 ? 0 : add_point(ingest, point);
    ingest->has_spelling = false;
    ingest->recalled = NULL;
    return result;
}

/* ---- Committing ---- */

static void feed_tap(const Ingest *ingest, Tap *tap)
{
    const Measurement *measurement = catalog_find_measurement(ingest->catalog, tap->measurement);
    if (tap->rows.len > tap->most) {
        buffer_free(&tap->rows);
        tap->overflowed = true;
        tap->keeps_rows = false;
    }
    const char *row = ingest->rows.data;
    for (size_t i = 0; measurement && i < ingest->effects.count; i++, row += row_size(row)) {
        if (ingest->effects.items[i].series->measurement != measurement->id)
            continue;
        tap->has_news = true;
        if (tap->keeps_rows)
            buffer_append(&tap->rows, (Slice){row, row_size(row)});
    }
    if (tap->has_news)
        tap->wake(tap);
}

/* Moves `*number` past them. */
static int add_journal_cells(Ingest *ingest, uint64_t *number)
{
    enum { CELL_BYTES = 8 << 20 };
    int result = 0;
    for (Slice rest = buffer_slice(&ingest->rows); result == 0 && rest.len;) {
        size_t size = rest.len <= CELL_BYTES ? rest.len : 0;
        while (size < rest.len && (!size || size + row_size(rest.data + size) <= CELL_BYTES))
            size += row_size(rest.data + size);
        result = journal_put(&ingest->batch, (*number)++, slice_head(rest, size));
        rest = slice_skip(rest, size);
    }
    return result;
}

static int store_rows(Ingest *ingest)
{
    Database *database = ingest->database;
    uint64_t journal_end = database->journal_end;
    int result = naming_save(ingest);
    if (result == 0)
        result = add_journal_cells(ingest, &journal_end);
    if (result == 0 && ingest->batch.count)
        result = table_write(database->table, &ingest->batch); /* a nearly full disk refuses it */
    batch_clear(&ingest->batch);
    if (result < 0 || !ingest->effects.count)
        return result;
    database->journal_end = journal_end;
    head_append(&database->heads[database->filling], ingest->catalog, buffer_slice(&ingest->rows),
                ingest->effects.items, ingest->now);
    for (size_t i = 0; i < database->taps.count; i++)
        feed_tap(ingest, database->taps.items[i]);
    counter_add(&database->tsdb->figures.points_written, ingest->effects.count);
    return 0;
}

static void undo_effects(Ingest *ingest)
{
    for (size_t i = ingest->effects.count; i--;) {
        const RowEffect *effect = &ingest->effects.items[i];
        effect->series->newest = effect->newest_before;
        effect->series->fields = effect->fields_before;
    }
    history_forget(&ingest->history);
}

/* When memory is short, an import gives up remembering its points. */
static void account(Ingest *ingest)
{
    Budget *budget = store_budget(ingest->database->store);
    History *history = &ingest->history;
    if (ingest->charged > MIB && budget_left(budget) < budget->limit / 16) {
        history_forget(history);
        buffer_free(&ingest->rows);
        batch_free(&ingest->batch);
    }
    size_t bytes = history->points.capacity * sizeof(PastPoint) + id_set_bytes(&history->index) +
                   ingest->rows.capacity + ingest->batch.records.capacity;
    budget_charge(budget, bytes);
    budget_refund(budget, ingest->charged);
    ingest->charged = bytes;
}

int ingest_commit(Ingest *ingest)
{
    if (!ingest->holding)
        return 0;
    Database *database = ingest->database;
    Clock *clock = store_clock(database->store);
    int64_t began = clock_steady(clock);
    int result = ingest->refusal.result < 0 ? failure_raise(&ingest->refusal) : store_rows(ingest);
    int64_t waited = clock_steady(clock) - began; /* a slow store is no pause of the writer's */
    ingest->stamp_used_at += waited;
    ingest->stamped_at += waited;
    if (result < 0)
        undo_effects(ingest);
    naming_finish(ingest, result == 0);
    database_account(database);
    pthread_mutex_unlock(&database->lock);
    pthread_mutex_unlock(&database->gate);
    ingest->rows.len = ingest->effects.count = 0;
    account(ingest);
    ingest->holding = ingest->has_spelling = ingest->stamp_is_checked = false;
    ingest->recalled = NULL;
    return result;
}
