#include "fs/tables/browse/history.h"

#include "fs/tables/atomic.h"
#include "fs/tables/browse/key_path.h"

#define RENAMED_LIFE MINUTE
#define REMOVED_LIFE SECOND
#define HISTORY_BYTES_MAX (4 * (size_t)VALUE_MAX)
#define RENAMED_BYTES_MAX (32 * MIB) /* besides the latest */

enum { RENAMED_COUNT_MAX = 1000 };

static int64_t now(const Histories *histories)
{
    return clock_steady(store_clock(histories->tree->store));
}

void histories_init(Histories *histories, Tree *tree)
{
    *histories = (Histories){.tree = tree, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void history_free(Tree *tree, History *history)
{
    if (!history)
        return;
    tree_charge(tree, &history->charged, 0);
    batch_free(&history->versions);
    table_release(history->table);
    free(history);
}

int history_read(Tree *tree, Table *table, const Cell *place, History **history)
{
    Column column = {.family = place->family, .qualifier = place->qualifier};
    Scan scan = {.rows = &place->row,
                 .row_count = 1,
                 .columns = &column,
                 .column_count = 1,
                 .versions = VERSIONS_ALL};
    History *self = NEW(History);
    self->link.data = self;
    self->table = table_retain(table);
    Scanner *scanner = NULL;
    int result = table_scan(table, &scan, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;)
        result = self->versions.records.len > HISTORY_BYTES_MAX ? -E2BIG
                                                                : batch_put(&self->versions, &cell);
    scanner_close(scanner);
    tree_charge(tree, &self->charged, self->versions.records.capacity);
    *history = result >= 0 && self->versions.count ? self : NULL;
    if (!*history)
        history_free(tree, self);
    return result;
}

/* Any of its versions, for the row, family and qualifier. */
static Cell place_of(const History *history)
{
    Mutation newest = {0};
    batch_next(&history->versions, &(size_t){0}, &newest);
    return newest.cell;
}

int history_restore(Tree *tree, History *history)
{
    if (!history)
        return 0;
    Cell place = place_of(history);
    Check absent = check_unchanged(&place, false);
    int result = table_write_if(history->table, &absent, &history->versions);
    history_free(tree, history);
    return result;
}

static History *unlink_renamed(Histories *histories, GList *link)
{
    g_queue_unlink(&histories->renamed, link);
    History *history = link->data;
    histories->renamed_bytes -= history->charged;
    return history;
}

static bool oldest_must_go(Histories *histories, int64_t time)
{
    const History *oldest = g_queue_peek_head(&histories->renamed);
    const History *latest = g_queue_peek_tail(&histories->renamed);
    return oldest && (oldest->expiry <= time || histories->renamed.length > RENAMED_COUNT_MAX ||
                      histories->renamed_bytes - latest->charged > RENAMED_BYTES_MAX);
}

/* Needs the lock. */
static void expire(Histories *histories, int64_t time)
{
    while (oldest_must_go(histories, time))
        history_free(histories->tree, unlink_renamed(histories, histories->renamed.head));
    if (histories->removed && histories->removed->expiry <= time) {
        history_free(histories->tree, histories->removed);
        histories->removed = NULL;
    }
}

void histories_free(Histories *histories)
{
    expire(histories, INT64_MAX);
}

void histories_forget(Histories *histories, const Table *table)
{
    pthread_mutex_lock(&histories->lock);
    for (GList *link = histories->renamed.head, *next; link; link = next) {
        next = link->next;
        if (((History *)link->data)->table == table)
            history_free(histories->tree, unlink_renamed(histories, link));
    }
    if (histories->removed && histories->removed->table == table)
        histories->removed->expiry = 0;
    expire(histories, now(histories));
    pthread_mutex_unlock(&histories->lock);
}

void histories_keep_renamed(Histories *histories, History *history)
{
    if (!history)
        return;
    history->expiry = now(histories) + RENAMED_LIFE;
    pthread_mutex_lock(&histories->lock);
    g_queue_push_tail_link(&histories->renamed, &history->link);
    histories->renamed_bytes += history->charged;
    expire(histories, now(histories));
    pthread_mutex_unlock(&histories->lock);
}

void histories_keep_removed(Histories *histories, History *history, pid_t remover)
{
    if (history)
        history->expiry = now(histories) + REMOVED_LIFE;
    pthread_mutex_lock(&histories->lock);
    History *previous = histories->removed;
    histories->removed = history;
    histories->remover = remover;
    pthread_mutex_unlock(&histories->lock);
    history_free(histories->tree, previous);
}

static bool is_history_of(const History *history, const Table *table, const Cell *place)
{
    Cell own = place_of(history);
    return history->table == table && cell_same_place(&own, place);
}

History *histories_take(Histories *histories, const Table *table, const Cell *place,
                        pid_t exclusive_creator)
{
    History *found = NULL;
    pthread_mutex_lock(&histories->lock);
    expire(histories, now(histories));
    if (histories->removed && exclusive_creator && exclusive_creator == histories->remover &&
        is_history_of(histories->removed, table, place)) {
        found = histories->removed;
        histories->removed = NULL;
    }
    for (GList *link = histories->renamed.tail; link && !found; link = link->prev) {
        if (is_history_of(link->data, table, place))
            found = unlink_renamed(histories, link);
    }
    pthread_mutex_unlock(&histories->lock);
    return found;
}
