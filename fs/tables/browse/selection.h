/* What a place under rows/ or versions/ holds: the view above it, narrowed to its keys. */
#pragma once

#include "fs/tables/browse/key_path.h"
#include "fs/tables/table_directory.h"
#include "fs/tables/table_view.h"

/* It points into itself, so it must not move. */
typedef struct Selection {
    TableDirectory *directory;
    KeyPath path;
    bool in_view;
    TableView view;
    VECTOR(Column) columns;
    Scan scan;
    bool is_empty; /* the view leaves nothing there, and `scan` is not to be used */
} Selection;

/* `node` is any on the way there. Whether or not it fails, call selection_close(). */
int selection_open(Selection *selection, Node *node, const KeyPath *path);
void selection_close(Selection *selection);

/* 1 if anything is stored at `path`, with the time of one of its cells, else 0. */
int key_path_is_stored(Node *node, const KeyPath *path, int64_t *time);

/* Whether the node lies under a view, where nothing can be changed. */
bool node_is_in_view(const Node *node);
