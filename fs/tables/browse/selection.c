#include "fs/tables/browse/selection.h"

#include "fs/tables/probe.h"

static const Node *innermost_view(const Node *node)
{
    while (node && !node->ops->is_view)
        node = node->parent;
    return node;
}

bool node_is_in_view(const Node *node)
{
    return innermost_view(node) != NULL;
}

static int find_last_row(Table *table, const Scan *scan, Buffer *row)
{
    Scan keys = *scan;
    keys.keys_only = true;
    Scanner *scanner = NULL;
    int result = table_scan(table, &keys, &scanner);
    uint64_t rows = 0;
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        if (++rows == scan->limit)
            buffer_assign(row, cell.row);
    }
    scanner_close(scanner);
    return result;
}

/* The last row within the view's limit. It is remembered for a moment, or `find` would go through
 * the rows again for each of them. */
static int find_view_end(Selection *selection, uint64_t view, Buffer *row)
{
    TableDirectory *directory = selection->directory;
    ViewEnd *known = &directory->view_end;
    uint64_t change_count = table_change_count(directory->table);
    int64_t now = clock_steady(clock_system());
    pthread_mutex_lock(&directory->lock);
    bool is_known = known->view == view && known->change_count == change_count &&
                    now - known->time < SECOND / 2;
    if (is_known)
        buffer_assign(row, buffer_slice(&known->row));
    pthread_mutex_unlock(&directory->lock);
    if (is_known)
        return 0;

    int result = find_last_row(directory->table, &selection->view.scan, row);
    if (result < 0)
        return result;
    pthread_mutex_lock(&directory->lock);
    buffer_assign(&known->row, buffer_slice(row));
    *known = (ViewEnd){view, change_count, clock_steady(clock_system()), known->row};
    pthread_mutex_unlock(&directory->lock);
    return 0;
}

static int is_past_limit(Selection *selection, uint64_t view)
{
    Buffer last = {0};
    int result = find_view_end(selection, view, &last);
    if (result >= 0 && last.len) {
        Scan beyond = {.rows = selection->path.keys,
                       .row_count = 1,
                       .after = buffer_slice(&last),
                       .reverse = selection->scan.reverse};
        result = scan_finds(selection->directory->table, NULL, &beyond, NULL);
    }
    buffer_free(&last);
    return result;
}

static int narrow_to_row(Selection *selection, const Node *view)
{
    Scan *scan = &selection->scan;
    Scan listed = {.rows = scan->rows, .row_count = scan->row_count};
    selection->is_empty = !scan_admits_row(&listed, selection->path.keys[0]);
    int result = scan->limit && view ? is_past_limit(selection, view->ino) : 0;
    selection->is_empty |= result > 0;
    scan->rows = selection->path.keys;
    scan->row_count = 1;
    return MIN(result, 0);
}

static void narrow_to_column(Selection *selection)
{
    Scan *scan = &selection->scan;
    const KeyPath *path = &selection->path;
    Column wanted = {path->keys[1], path->keys[2], .whole_family = path->depth == AT_FAMILY};
    if (!scan->column_count)
        vector_push(&selection->columns, wanted);
    for (size_t i = 0; i < scan->column_count; i++) {
        const Column *allowed = &scan->columns[i];
        if (slice_equal(allowed->family, wanted.family) &&
            (allowed->whole_family || wanted.whole_family ||
             slice_equal(allowed->qualifier, wanted.qualifier)))
            vector_push(&selection->columns, wanted.whole_family ? *allowed : wanted);
    }
    scan->columns = selection->columns.items;
    scan->column_count = selection->columns.count;
    selection->is_empty |= !scan->column_count;
}

int selection_open(Selection *selection, Node *node, const KeyPath *path)
{
    const Node *view = innermost_view(node);
    *selection = (Selection){table_directory_of(node), *path, .in_view = view != NULL};
    int result = view ? table_view_read(&selection->view, node) : 0;
    selection->scan = selection->view.scan;
    selection->scan.versions = 0;
    if (result >= 0 && path->depth >= AT_ROW)
        result = narrow_to_row(selection, view);
    if (path->depth >= AT_FAMILY)
        narrow_to_column(selection);
    return result;
}

void selection_close(Selection *selection)
{
    vector_free(&selection->columns);
    if (selection->in_view)
        table_view_free(&selection->view);
}

int key_path_is_stored(Node *node, const KeyPath *path, int64_t *time)
{
    Selection selection;
    int result = selection_open(&selection, node, path);
    if (result >= 0 && !selection.is_empty)
        result = scan_finds(selection.directory->table, NULL, &selection.scan, time);
    selection_close(&selection);
    if (result != -ENOENT)
        return result;
    error_clear(); /* a family that is not declared holds nothing */
    return 0;
}
