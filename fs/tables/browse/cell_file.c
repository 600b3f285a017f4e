/* rows/ROW/F/Q and versions/ROW/F/Q/TIME. */
#include "fs/files/text_file.h"
#include "fs/tables/browse/draft.h"
#include "fs/tables/browse/key_node.h"
#include "fs/tables/browse/selection.h"
#include "fs/tables/cell_text.h"
#include "fs/tables/families.h"

/* How long a reader waits for a cell that is being made, before it reads it as empty. */
#define NEW_CELL_PATIENCE (SECOND / 2)

static bool is_version(const Node *file)
{
    return file->ops == &version_ops;
}

static Cell place_of(Node *file)
{
    KeyPath path = key_node_path(file);
    return key_path_cell(&path);
}

/* 1 if the file is stored, else 0. Either of `contents` and `attributes` may be NULL. */
static int read_stored(Node *file, Buffer *contents, Attributes *attributes)
{
    KeyPath path = key_node_path(file);
    Selection selection;
    int result = selection_open(&selection, file, &path);
    if (is_version(file)) {
        selection.scan.from = key_node_of(file)->time;
        selection.scan.to = selection.scan.from + 1;
    }
    Scanner *scanner = NULL;
    Cell cell = {0};
    if (result >= 0 && !selection.is_empty)
        result = table_scan(selection.directory->table, &selection.scan, &scanner);
    if (scanner)
        result = scanner_next(scanner, &cell);
    if (result > 0 && contents)
        cell_append_contents(&cell, contents);
    if (result > 0 && attributes)
        *attributes = (Attributes){cell.value.len + cell_adds_newline(&cell), cell.time};
    scanner_close(scanner);
    selection_close(&selection);
    return result == -ENOENT ? node_absent() : result;
}

static bool is_being_made(Node *file)
{
    KeyPath path = key_node_path(file);
    return !is_version(file) && !node_is_in_view(file) &&
           marks_reach(&table_directory_of(file)->marks, &path);
}

static int stat_file(Node *file, Attributes *attributes)
{
    bool being_made = is_being_made(file); /* first, since the mark goes after the data comes */
    int result = read_stored(file, NULL, attributes);
    return result == 0 && !being_made ? node_absent() : MIN(result, 0);
}

static int open_reader(Node *file, Handle **handle)
{
    KeyPath path = key_node_path(file);
    bool being_made = is_being_made(file) &&
                      !marks_await_removal(&table_directory_of(file)->marks, &path,
                                           clock_steady(clock_system()) + NEW_CELL_PATIENCE);
    Buffer contents = {0};
    int result = read_stored(file, &contents, NULL);
    if (result == 0 && !being_made)
        return node_absent();
    if (result >= 0)
        *handle = text_handle_new(file, &contents);
    return MIN(result, 0);
}

static int open_writer(Node *file, int flags, bool is_new, Handle **handle)
{
    DraftOptions options = {flags, is_new,
                            .time = is_version(file) ? key_node_of(file)->time : TIME_AUTO};
    Cell place = place_of(file);
    int result = key_node_check_changeable(file);
    if (result >= 0 && !is_new && !(flags & O_TRUNC)) {
        result = read_stored(file, &options.contents, NULL);
        /* The kernel remembered a name that has gone. It does not say whether the caller would
         * create it, as one who appends would; ESTALE makes it look the name up again. */
        if (result == 0 && !(flags & O_APPEND) && !is_being_made(file))
            return -ESTALE;
    } else if (result >= 0) {
        result = family_check(table_of(file), place.family, NULL);
    }
    return result < 0 ? result : draft_open(table_directory_of(file), &place, &options, handle);
}

static int open_file(Node *file, int flags, Handle **handle)
{
    return flags_write(flags) ? open_writer(file, flags, false, handle) : open_reader(file, handle);
}

int cell_file_create(Node *file, int flags, Handle **handle)
{
    return open_writer(file, flags, true, handle);
}

/* ---- Cells ---- */

static int delete_cell(Table *table, const Cell *place)
{
    Batch batch = {0};
    int result = batch_delete_cell(&batch, place->row, place->family, place->qualifier);
    if (result >= 0)
        result = table_write(table, &batch);
    batch_free(&batch);
    return result;
}

static int remove_cell(Node *file)
{
    int result = key_node_check_changeable(file);
    if (result >= 0)
        result = sweepers_check_removal(file);
    if (result < 0)
        return result;
    TableDirectory *directory = table_directory_of(file);
    Cell place = place_of(file);
    bool was_open = drafts_abandon(directory, &place);
    History *history;
    result = history_read(file->tree, directory->table, &place, &history);
    if (history || result == -E2BIG)
        result = delete_cell(directory->table, &place);
    else if (result >= 0 && !was_open)
        result = node_absent();
    histories_keep_removed(directory->histories, history, caller_current()->pid);
    if (result >= 0)
        key_node_linger(file);
    return result;
}

static int move_within_row(Node *file, Node *target, bool replace)
{
    Cell place = place_of(file);
    Cell target_place = place_of(target);
    if (table_of(file) != table_of(target) || !slice_equal(place.row, target_place.row))
        return -EXDEV; /* mv then copies and deletes */
    if (cell_same_place(&place, &target_place))
        return 0;
    int result = replace ? 0 : read_stored(target, NULL, NULL);
    if (result != 0)
        return result < 0 ? result : -EEXIST;
    result = drafts_move_cell(table_directory_of(file), &place, &target_place);
    if (result >= 0)
        key_node_linger(file);
    return result;
}

static int rename_cell(Node *file, Node *directory, Slice name, bool replace)
{
    Node *target = NULL;
    int result = key_node_check_changeable(file);
    if (result >= 0 && (node_lookup(directory, name, &target) < 0 ||
                        (target->ops != &cell_ops && !is_version(target))))
        result = error_set(EPERM, "a cell can only be moved to a directory rows/ROW/F");
    if (result >= 0)
        result = key_node_check_changeable(target);
    if (result >= 0)
        result = is_version(target) ? -EXDEV : move_within_row(file, target, replace);
    node_release(target);
    return result;
}

const NodeOps cell_ops = {
    .stat = stat_file,
    .destroy = key_node_destroy,
    .open = open_file,
    .rename = rename_cell,
    .remove = remove_cell,
};

/* ---- Versions ---- */

static int remove_version(Node *file)
{
    int result = sweepers_check_removal(file);
    if (result >= 0)
        result = read_stored(file, NULL, NULL);
    if (result <= 0)
        return result < 0 ? result : node_absent();
    Cell place = place_of(file);
    int64_t time = key_node_of(file)->time;
    key_node_linger(file);
    return table_delete_versions(table_of(file), &place, &time, 1);
}

static int rename_version(Node *file, Node *directory, Slice name, bool replace)
{
    (void)file, (void)directory, (void)name, (void)replace;
    return -EXDEV;
}

const NodeOps version_ops = {
    .stat = stat_file,
    .open = open_file,
    .rename = rename_version,
    .remove = remove_version,
};
