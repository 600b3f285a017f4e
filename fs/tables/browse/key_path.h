/* A place under rows/ or versions/, in keys. */
#pragma once

#include "engine/cell.h"

typedef enum KeyDepth { AT_TOP, AT_ROW, AT_FAMILY, AT_QUALIFIER } KeyDepth;

typedef struct KeyPath {
    bool in_versions;
    KeyDepth depth;
    Slice keys[AT_QUALIFIER]; /* the first `depth` of row, family and qualifier */
} KeyPath;

static inline KeyPath key_path_child(KeyPath path, Slice key)
{
    path.keys[path.depth++] = key;
    return path;
}

static inline Cell key_path_cell(const KeyPath *path)
{
    return (Cell){.row = path->keys[0], .family = path->keys[1], .qualifier = path->keys[2]};
}

static inline KeyPath key_path_of_cell(const Cell *cell)
{
    return (KeyPath){false, AT_QUALIFIER, {cell->row, cell->family, cell->qualifier}};
}

static inline bool cell_same_place(const Cell *a, const Cell *b)
{
    return slice_equal(a->row, b->row) && slice_equal(a->qualifier, b->qualifier) &&
           slice_equal(a->family, b->family);
}
