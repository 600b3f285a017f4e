/*
 * A table's shape: its families, its regions and the sorted runs that each pair of them has on
 * disk. A published shape never changes. To change a table is to copy its shape, edit the copy
 * and commit that to the catalog; readers go on with the one that they hold.
 */
#pragma once

#include "engine/lsm/sstable/stack.h"
#include "engine/table.h"

/* How much a region or a family is used. Successive shapes share it. */
typedef struct Usage {
    atomic_size_t references;
    Counter reads; /* of a region, scans and lookups; of a family, data blocks */
    Counter writes;
    Counter recent_writes; /* halved every minute */
    Counter dead_steps;    /* of a family: deleted or expired entries that readers stepped over */
} Usage;

typedef struct Tree {
    Family family;
    uint64_t id; /* names it in the log, and is never used again */
    Usage *usage;
    VECTOR(Stack) stacks; /* one for each region */
    Stack levels;         /* the stacks joined end to end, so that readers need know no regions */
} Tree;

typedef struct Region {
    Buffer start; /* empty for the first */
    Usage *usage;
} Region;

typedef struct Shape {
    atomic_size_t references;
    VECTOR(Tree) trees; /* by family name */
    VECTOR(Region) regions;
    KeyLayout layout;
    uint64_t split_size;
} Shape;

/* One region and no families. */
Shape *shape_new(void);
Shape *shape_retain(Shape *shape);
void shape_release(Shape *shape); /* accepts NULL */

/* A copy to edit, which shares the usage figures. */
Shape *shape_copy(const Shape *shape);

/* Ends the editing: works out the levels. */
void shape_finish(Shape *shape);

/* NULL if there is no such family. */
Tree *shape_find_tree(const Shape *shape, Slice family);

/* The same, as an error. */
int shape_require_tree(const Shape *shape, Slice family, Tree **tree);

size_t shape_find_region(const Shape *shape, Slice row);
KeyRange shape_region_range(const Shape *shape, size_t region);
uint64_t shape_region_disk(const Shape *shape, size_t region);

/* The most runs that any stack has. */
size_t shape_depth(const Shape *shape);

/* ---- Editing ---- */

Tree *shape_add_tree(Shape *shape, const Family *family, uint64_t id);
void shape_remove_tree(Shape *shape, Tree *tree);

/* Starts a region at `key`, unless one starts there. */
int shape_split(Shape *shape, Slice key);

/* Joins a region to the one before it. */
void shape_join(Shape *shape, size_t region);

/* Gives the shape usage figures of its own, all zero. */
void shape_reset_usage(Shape *shape);

/* Visits every part of every run: for (PartWalk walk = {.shape = shape}; part_walk_next(&walk);) */
typedef struct PartWalk {
    const Shape *shape;
    const Part *part;
    size_t tree;
    size_t region;
    size_t run;
    size_t next_part;
} PartWalk;

bool part_walk_next(PartWalk *walk);
