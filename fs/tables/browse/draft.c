#include "fs/tables/browse/draft.h"

#include "fs/tables/atomic.h"
#include "fs/tables/cell_text.h"

typedef struct Draft {
    Handle handle;
    TableDirectory *directory;
    GList link;
    _Atomic uint64_t size;
    atomic_bool superseded; /* another draft has been published since this one was truncated */

    pthread_mutex_t lock; /* for the rest; changing `place` needs the directory's too */
    Cell place;           /* its time is that of the version being written, or TIME_AUTO */
    Buffer keys;
    Buffer contents;
    size_t charged;
    size_t appended_from; /* for O_APPEND: what is before this is already in the cell */
    History *history;     /* returns with the first publication */
    bool is_version;
    bool appends; /* every write goes to the end of the file */
    bool merges;  /* and that is the cell's end as it is when publishing */
    bool exclusive;
    bool marked;
    bool written;   /* since the last publication */
    bool unsettled; /* was created or truncated since then */
    bool failed;    /* a write did, so the contents are not what the writer meant */
    bool abandoned;
} Draft;

static Draft *draft_of(Handle *handle)
{
    return CONTAINER_OF(handle, Draft, handle);
}

static Tree *tree_of(const Draft *draft)
{
    return draft->directory->node.tree;
}

static void set_place(Draft *draft, const Cell *place, int64_t time)
{
    draft->keys.len = 0;
    char *row =
        buffer_reserve(&draft->keys, place->row.len + place->family.len + place->qualifier.len);
    char *family = bytes_copy(row, place->row);
    char *qualifier = bytes_copy(family, place->family);
    char *end = bytes_copy(qualifier, place->qualifier);
    draft->place = (Cell){slice_between(row, family), slice_between(family, qualifier),
                          slice_between(qualifier, end), .time = time};
}

static void note_size(Draft *draft)
{
    draft->size = draft->contents.len;
    if (draft->contents.capacity > 4 * KIB)
        tree_charge(tree_of(draft), &draft->charged, draft->contents.capacity);
}

static void unmark(Draft *draft)
{
    KeyPath path = key_path_of_cell(&draft->place);
    if (draft->marked)
        marks_settle(&draft->directory->marks, &path);
    draft->marked = false;
}

/* ---- Publishing. These need the draft's lock. ---- */

/* On its own, before the new value: only then does the store give that a later time. */
static int restore_history(Draft *draft)
{
    int result = history_restore(tree_of(draft), g_steal_pointer(&draft->history));
    draft->exclusive &= result <= 0;
    draft->merges &= result <= 0;
    return result;
}

static int put_contents(Draft *draft)
{
    Cell cell = draft->place;
    cell_set_contents(&cell, buffer_slice(&draft->contents));
    Check absent = check_unchanged(&cell, false);
    Batch batch = {.reserved = true};
    int result = batch_put(&batch, &cell);
    if (result >= 0)
        result = table_write_if(draft->directory->table, draft->exclusive ? &absent : NULL, &batch);
    if (result > 0 && cell.time == TIME_AUTO)
        draft->place.time = batch.assigned_time;
    batch_free(&batch);
    return result == 0 ? -EEXIST : MIN(result, 0);
}

static int publish(Draft *draft)
{
    if (draft->abandoned || draft->failed)
        return 0;
    int result = restore_history(draft);
    Slice added = slice_skip(buffer_slice(&draft->contents), draft->appended_from);
    if (result >= 0 && draft->merges && !draft->exclusive)
        result = cell_append(draft->directory->table, &draft->place, added, &draft->place.time);
    else if (result >= 0)
        result = put_contents(draft);
    if (result < 0)
        return result;
    draft->appended_from = draft->contents.len;
    draft->merges = draft->appends && !draft->is_version;
    draft->written = draft->unsettled = draft->exclusive = false;
    unmark(draft);
    return 0;
}

/* ---- The open file ---- */

static int refuse_length(void)
{
    return error_set(EFBIG, "a cell is past the limit of 64 MiB");
}

/* Makes the contents at least `size` long, having met now whatever would stop them being stored. */
static int grow(Draft *draft, uint64_t size)
{
    if (size > (uint64_t)VALUE_MAX + 1)
        return refuse_length();
    int result =
        store_reserve(tree_of(draft)->store, MAX(size, draft->contents.len) + draft->keys.capacity);
    if (result >= 0 && size > draft->contents.len) {
        size_t len = size - draft->contents.len;
        memset(buffer_reserve(&draft->contents, len), 0, len);
        draft->contents.len = size;
    }
    return result;
}

/* The byte past the limit may only be a line's newline, which is not part of the value. */
static int check_length(Draft *draft)
{
    Cell cell = {0};
    if (draft->contents.len > VALUE_MAX)
        cell_set_contents(&cell, buffer_slice(&draft->contents));
    return cell.value.len > VALUE_MAX ? refuse_length() : 0;
}

static int write_draft(Handle *handle, uint64_t offset, Slice bytes)
{
    Draft *draft = draft_of(handle);
    pthread_mutex_lock(&draft->lock);
    if (draft->appends)
        offset = draft->contents.len;
    int result = grow(draft, offset + bytes.len);
    if (result >= 0) {
        memcpy(draft->contents.data + offset, bytes.data, bytes.len);
        result = check_length(draft);
    }
    draft->written = true;
    draft->failed = result < 0;
    note_size(draft);
    pthread_mutex_unlock(&draft->lock);
    return result;
}

static int truncate_draft(Handle *handle, uint64_t size)
{
    Draft *draft = draft_of(handle);
    pthread_mutex_lock(&draft->lock);
    bool changes = size != draft->contents.len;
    int result = changes ? grow(draft, size) : 0;
    if (result >= 0 && changes) {
        draft->contents.len = size;
        draft->appended_from = 0;
        draft->merges = false;
        draft->unsettled = true;
        draft->superseded = false;
        result = check_length(draft);
        draft->failed = result < 0;
    }
    note_size(draft);
    pthread_mutex_unlock(&draft->lock);
    return result;
}

static ssize_t read_draft(Handle *handle, const ReadRequest *request)
{
    Draft *draft = draft_of(handle);
    pthread_mutex_lock(&draft->lock);
    ssize_t len = read_from_slice(request, buffer_slice(&draft->contents));
    pthread_mutex_unlock(&draft->lock);
    return len;
}

static uint64_t draft_size(Handle *handle)
{
    return draft_of(handle)->size;
}

/* A truncation that came before this draft's data must not wipe it out at a later close. */
static void supersede_others(Draft *draft)
{
    TableDirectory *directory = draft->directory;
    pthread_mutex_lock(&directory->lock);
    for (GList *link = directory->drafts.head; link; link = link->next) {
        Draft *other = link->data;
        if (other != draft && !other->is_version && cell_same_place(&other->place, &draft->place))
            other->superseded = true;
    }
    pthread_mutex_unlock(&directory->lock);
}

static int flush_draft(Handle *handle)
{
    Draft *draft = draft_of(handle);
    pthread_mutex_lock(&draft->lock);
    bool written = draft->written;
    int result = written ? publish(draft) : 0;
    pthread_mutex_unlock(&draft->lock);
    if (written && result >= 0 && !draft->is_version)
        supersede_others(draft);
    return result;
}

static int settle_draft(Handle *handle)
{
    Draft *draft = draft_of(handle);
    pthread_mutex_lock(&draft->lock);
    int result = draft->written || (draft->unsettled && !draft->superseded) ? publish(draft) : 0;
    pthread_mutex_unlock(&draft->lock);
    return result;
}

static void close_draft(Handle *handle)
{
    Draft *draft = draft_of(handle);
    TableDirectory *directory = draft->directory;
    pthread_mutex_lock(&directory->lock);
    g_queue_unlink(&directory->drafts, &draft->link);
    pthread_mutex_unlock(&directory->lock);
    unmark(draft);
    histories_keep_renamed(directory->histories, draft->history);
    tree_charge(tree_of(draft), &draft->charged, 0);
    buffer_free(&draft->contents);
    buffer_free(&draft->keys);
    free(draft);
}

static const HandleOps draft_ops = {
    .read = read_draft,
    .write = write_draft,
    .truncate = truncate_draft,
    .size = draft_size,
    .flush = flush_draft,
    .settle = settle_draft,
    .close = close_draft,
};

static int begin_new_cell(Draft *draft, int flags)
{
    TableDirectory *directory = draft->directory;
    draft->exclusive = flags & O_EXCL;
    draft->history = histories_take(directory->histories, directory->table, &draft->place,
                                    draft->exclusive ? caller_current()->pid : 0);
    KeyPath path = key_path_of_cell(&draft->place);
    marks_add(&directory->marks, &path);
    draft->marked = true;
    /* Other mounts cannot see the mark, so there only an empty version can claim the name. */
    bool claims = draft->exclusive && store_traits(tree_of(draft)->store).shared;
    return claims || !flags_write(flags) ? publish(draft) : 0;
}

int draft_open(TableDirectory *directory, const Cell *place, DraftOptions *options, Handle **handle)
{
    Draft *draft = NEW(Draft);
    draft->handle.ops = &draft_ops;
    draft->directory = directory;
    draft->link.data = draft;
    pthread_mutex_init(&draft->lock, NULL);
    set_place(draft, place, options->time);
    draft->contents = options->contents;
    draft->appended_from = draft->contents.len;
    draft->is_version = options->time != TIME_AUTO;
    draft->appends = options->flags & O_APPEND;
    draft->merges = draft->appends && !draft->is_version && !(options->flags & O_TRUNC);
    draft->unsettled = options->is_new || (options->flags & O_TRUNC);
    note_size(draft);

    int result = options->is_new && !draft->is_version ? begin_new_cell(draft, options->flags) : 0;
    pthread_mutex_lock(&directory->lock);
    g_queue_push_tail_link(&directory->drafts, &draft->link);
    pthread_mutex_unlock(&directory->lock);
    if (result < 0)
        close_draft(&draft->handle);
    else
        *handle = &draft->handle;
    return result;
}

/* ---- Removing and renaming ---- */

typedef VECTOR(Draft *) DraftList;

/* Needs the directory's lock. Takes that of each draft of the cell. */
static DraftList lock_drafts(TableDirectory *directory, const Cell *place)
{
    DraftList found = {0};
    for (GList *link = directory->drafts.head; link; link = link->next) {
        Draft *draft = link->data;
        if (!draft->is_version && cell_same_place(&draft->place, place)) {
            pthread_mutex_lock(&draft->lock);
            vector_push(&found, draft);
        }
    }
    return found;
}

static void unlock_drafts(DraftList *drafts)
{
    for (size_t i = 0; i < drafts->count; i++)
        pthread_mutex_unlock(&drafts->items[i]->lock);
    vector_free(drafts);
}

static bool abandon(TableDirectory *directory, const Cell *place)
{
    DraftList drafts = lock_drafts(directory, place);
    bool any = false;
    for (size_t i = 0; i < drafts.count; i++) {
        any |= !drafts.items[i]->abandoned;
        drafts.items[i]->abandoned = true;
        unmark(drafts.items[i]);
    }
    unlock_drafts(&drafts);
    return any;
}

bool drafts_abandon(TableDirectory *directory, const Cell *place)
{
    pthread_mutex_lock(&directory->lock);
    bool any = abandon(directory, place);
    pthread_mutex_unlock(&directory->lock);
    return any;
}

static int move_stored(TableDirectory *directory, const Cell *place, const Cell *target,
                       int64_t *time)
{
    Tree *tree = directory->node.tree;
    History *history;
    int result = history_read(tree, directory->table, place, &history);
    if (result < 0)
        return result == -E2BIG ? -EXDEV : result;
    result =
        history_restore(tree, histories_take(directory->histories, directory->table, target, 0));
    if (result >= 0)
        result = cell_move(directory->table, place, target, time);
    if (result < 0)
        history_free(tree, history);
    else
        histories_keep_renamed(directory->histories, history);
    return result;
}

int drafts_move_cell(TableDirectory *directory, const Cell *place, const Cell *target)
{
    pthread_mutex_lock(&directory->lock);
    DraftList drafts = lock_drafts(directory, place);
    int result = 0;
    for (size_t i = 0; i < drafts.count && result >= 0; i++) {
        if (drafts.items[i]->written || drafts.items[i]->marked)
            result = publish(drafts.items[i]);
    }
    int64_t time = TIME_AUTO;
    if (result >= 0)
        result = move_stored(directory, place, target, &time);
    if (result >= 0)
        abandon(directory, target);
    for (size_t i = 0; i < drafts.count && result >= 0; i++) {
        Draft *draft = drafts.items[i];
        set_place(draft, target, draft->place.time == TIME_AUTO ? TIME_AUTO : time);
    }
    unlock_drafts(&drafts);
    pthread_mutex_unlock(&directory->lock);
    return result;
}
