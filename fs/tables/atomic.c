#include "fs/tables/atomic.h"

#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "fs/tables/cell_text.h"
#include "fs/text/number.h"
#include "fs/text/words.h"

#include <inttypes.h>
#include <pthread.h>

typedef struct Update Update;
struct Update {
    /* Fills the batch, given the cell as it is. It may be called again. */
    int (*plan)(Update *update, const Cell *current, bool found, Batch *batch);
    int64_t assigned_time;
};

/* This mount's changes to one cell take turns, or all but one of them would have to try again. */
static pthread_mutex_t *turn_of(const Cell *place)
{
    static pthread_mutex_t turns[64] = {[0 ... 63] = PTHREAD_MUTEX_INITIALIZER};
    return &turns[hash_seeded(place->row, hash_bytes(place->qualifier)) % COUNT_OF(turns)];
}

static int apply(Table *table, const Cell *place, Update *update)
{
    Buffer storage = {0};
    Batch batch = {0};
    int result = 0;
    pthread_mutex_t *turn = turn_of(place);
    pthread_mutex_lock(turn);
    while (result == 0) {
        Cell current = {.row = place->row, .family = place->family, .qualifier = place->qualifier};
        int found = table_get(table, &current, &storage);
        batch_clear(&batch);
        result = found < 0 ? found : update->plan(update, &current, found, &batch);
        Check check = check_unchanged(&current, found);
        if (result >= 0)
            result = table_write_if(table, &check, &batch);
    }
    pthread_mutex_unlock(turn);
    update->assigned_time = batch.assigned_time;
    batch_free(&batch);
    buffer_free(&storage);
    return MIN(result, 0);
}

/* ---- Counters ---- */

typedef struct Increment {
    Update update;
    bool takes_binary;  /* other clients of a shared store keep counters as 8 bytes, big-endian */
    bool starts_binary; /* and in their own tables they expect no other kind */
    int64_t amount;
    int64_t count;
} Increment;

static int plan_increment(Update *update, const Cell *current, bool found, Batch *batch)
{
    Increment *self = CONTAINER_OF(update, Increment, update);
    Slice value = current->value;
    uint64_t word;
    bool binary = self->takes_binary && value.len == sizeof word && !bytes_are_one_line(value);
    self->count = 0;
    if (binary) {
        memcpy(&word, value.data, sizeof word);
        self->count = (int64_t)be64toh(word);
    } else if (found && !integer_parse(text_trim(value), &self->count)) {
        return error_set(EINVAL, "the cell holds %s, which is not a 64-bit integer", QUOTE(value));
    }
    if (__builtin_add_overflow(self->count, self->amount, &self->count))
        return error_set(ERANGE, "adding %" PRId64 " would overflow the 64-bit counter",
                         self->amount);

    binary |= !found && self->starts_binary;
    char digits[INTEGER_TEXT_MAX];
    word = htobe64((uint64_t)self->count);
    Cell next = {current->row, current->family, current->qualifier, .time = TIME_AUTO};
    next.value = binary ? (Slice){(const char *)&word, sizeof word}
                        : slice_between(digits, integer_format(digits, self->count));
    return batch_put(batch, &next);
}

int cell_increment(Store *store, Table *table, const Cell *place, int64_t amount, int64_t *count)
{
    Increment increment = {{.plan = plan_increment}, store_traits(store).shared, .amount = amount};
    Schema schema = {0};
    int result = increment.takes_binary ? table_schema(table, &schema) : 0;
    increment.starts_binary = schema.foreign;
    schema_free(&schema);
    if (result >= 0)
        result = apply(table, place, &increment.update);
    *count = increment.count;
    return result;
}

/* ---- Appending ---- */

typedef struct Append {
    Update update;
    Slice bytes;
    int64_t own_time;
    bool replaces;
} Append;

static int plan_append(Update *update, const Cell *current, bool found, Batch *batch)
{
    Append *self = CONTAINER_OF(update, Append, update);
    Buffer contents = {0};
    if (found)
        cell_append_contents(current, &contents);
    buffer_append(&contents, self->bytes);
    self->replaces = found && current->time == self->own_time;
    Cell next = *current;
    next.time = self->replaces ? self->own_time : TIME_AUTO;
    cell_set_contents(&next, buffer_slice(&contents));
    batch->reserved = true; /* by the write(2) that brought the bytes */
    int result = batch_put(batch, &next);
    buffer_free(&contents);
    return result;
}

int cell_append(Table *table, const Cell *place, Slice bytes, int64_t *time)
{
    Append append = {{.plan = plan_append}, bytes, *time, false};
    int result = apply(table, place, &append.update);
    if (result >= 0 && !append.replaces)
        *time = append.update.assigned_time;
    return result;
}

/* ---- Moving ---- */

typedef struct Move {
    Update update;
    const Cell *target;
} Move;

static int plan_move(Update *update, const Cell *current, bool found, Batch *batch)
{
    if (!found)
        return -ENOENT;
    const Cell *target = CONTAINER_OF(update, Move, update)->target;
    Cell moved = *current;
    moved.family = target->family;
    moved.qualifier = target->qualifier;
    moved.time = TIME_AUTO;
    int result = batch_delete_cell(batch, current->row, current->family, current->qualifier);
    return result < 0 ? result : batch_put(batch, &moved);
}

int cell_move(Table *table, const Cell *place, const Cell *target, int64_t *time)
{
    Move move = {{.plan = plan_move}, target};
    int result = apply(table, place, &move.update);
    *time = move.update.assigned_time;
    return result;
}
