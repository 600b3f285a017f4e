/* Listing rows, families, qualifiers and versions: what is stored, merged with what is marked. */
#include "fs/tables/browse/key_node.h"
#include "fs/tables/browse/selection.h"
#include "fs/tables/cell_text.h"
#include "fs/tables/probe.h"
#include "fs/text/name.h"

typedef struct KeyListing {
    Listing listing;
    Selection selection;
    Snapshot *snapshot;
    Scanner *scanner;
    Slice stored; /* the next stored key, if `has_stored` */
    bool has_stored;
    bool stored_taken;
    Buffer marked; /* the next key that is only marked, if `has_marked` */
    bool has_marked;
    bool marked_taken;
    Buffer name;
} KeyListing;

/* ---- Rows and qualifiers, which may be very many ---- */

/* Whether the listing's snapshot has anything under this child. It is never under a view. */
static int is_stored(KeyListing *self, Slice key)
{
    KeyPath path = key_path_child(self->selection.path, key);
    Column column = {.family = path.keys[1], .qualifier = path.keys[2]};
    Scan scan = {.rows = path.keys,
                 .row_count = 1,
                 .columns = &column,
                 .column_count = path.depth == AT_QUALIFIER};
    return scan_finds(NULL, self->snapshot, &scan, NULL);
}

static int advance_marked(KeyListing *self, bool first)
{
    Selection *selection = &self->selection;
    int result = 1;
    for (; result > 0; first = false) {
        self->has_marked =
            !selection->in_view &&
            marks_next_child(&selection->directory->marks, &selection->path, first, &self->marked);
        result = self->has_marked ? is_stored(self, buffer_slice(&self->marked)) : 0;
    }
    return result;
}

static int advance_stored(KeyListing *self)
{
    Cell cell;
    int result = self->scanner ? scanner_next(self->scanner, &cell) : 0;
    self->has_stored = result > 0;
    if (result > 0)
        self->stored = self->selection.path.depth == AT_TOP ? cell.row : cell.qualifier;
    return result;
}

static int next_key(Listing *listing, ListedName *listed)
{
    KeyListing *self = CONTAINER_OF(listing, KeyListing, listing);
    int result = self->stored_taken ? advance_stored(self) : 0;
    if (self->marked_taken)
        result = advance_marked(self, false);
    if (result < 0)
        return result;
    Slice marked = buffer_slice(&self->marked);
    self->marked_taken =
        self->has_marked && (!self->has_stored || slice_compare(marked, self->stored) < 0);
    self->stored_taken = self->has_stored && !self->marked_taken;
    if (!self->stored_taken && !self->marked_taken)
        return 0;

    Slice key = self->stored_taken ? self->stored : marked;
    const KeyPath *path = &self->selection.path;
    self->name.len = 0;
    if (name_encode(key, &self->name) == NAME_SHORTENED)
        long_names_add(self->selection.directory->long_names, buffer_slice(&self->name), key);
    *listed = (ListedName){buffer_slice(&self->name), path->depth == AT_TOP || path->in_versions};
    return 1;
}

static void close_keys(Listing *listing)
{
    KeyListing *self = CONTAINER_OF(listing, KeyListing, listing);
    scanner_close(self->scanner);
    snapshot_release(self->snapshot);
    selection_close(&self->selection);
    buffer_free(&self->marked);
    buffer_free(&self->name);
    free(self);
}

static int list_keys(Node *node, const KeyPath *path, Listing **listing)
{
    KeyListing *self = NEW(KeyListing);
    self->listing = (Listing){next_key, close_keys};
    self->stored_taken = true;
    Selection *selection = &self->selection;
    int result = selection_open(selection, node, path);
    selection->scan.keys_only = path->depth == AT_TOP;
    if (result >= 0)
        result = table_snapshot(selection->directory->table, &self->snapshot);
    if (result >= 0 && !selection->is_empty)
        result = snapshot_scan(self->snapshot, &selection->scan, &self->scanner);
    if (result >= 0)
        result = advance_marked(self, true);
    if (result < 0)
        close_keys(&self->listing);
    else
        *listing = &self->listing;
    return result;
}

/* ---- Families and versions, which are few ---- */

static int find_families(Node *node, const KeyPath *row, NameList *names)
{
    TableDirectory *directory = table_directory_of(node);
    Schema schema;
    int result = table_schema(directory->table, &schema);
    for (size_t i = 0; i < schema.families.count && result >= 0; i++) {
        Slice name = slice_of(schema.families.items[i].name);
        KeyPath path = key_path_child(*row, name);
        result = key_path_is_stored(node, &path, NULL);
        if (result > 0 || (!node_is_in_view(node) && marks_reach(&directory->marks, &path)))
            vector_push(names, memory_copy(name.data, name.len));
    }
    schema_free(&schema);
    return result;
}

static int find_versions(Node *node, const KeyPath *path, NameList *names)
{
    Selection selection;
    Scanner *scanner = NULL;
    int result = selection_open(&selection, node, path);
    selection.scan.versions = VERSIONS_ALL;
    if (result >= 0)
        result = table_scan(selection.directory->table, &selection.scan, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        char name[VERSION_NAME_MAX];
        vector_push(names,
                    memory_copy(name, (size_t)(version_name_format(name, cell.time) - name)));
    }
    for (size_t i = 0; i < names->count / 2; i++) { /* oldest first */
        char *newer = names->items[i];
        names->items[i] = names->items[names->count - 1 - i];
        names->items[names->count - 1 - i] = newer;
    }
    scanner_close(scanner);
    selection_close(&selection);
    return result;
}

int key_listing_open(Node *node, const KeyPath *path, Listing **listing)
{
    if (path->depth == AT_TOP || path->depth == AT_FAMILY)
        return list_keys(node, path, listing);
    NameList names = {0};
    int result = path->depth == AT_ROW ? find_families(node, path, &names)
                                       : find_versions(node, path, &names);
    if (result >= 0)
        *listing = listing_of_names(&names, path->depth == AT_ROW);
    name_list_free(&names);
    return MIN(result, 0);
}
