#include "engine/lsm/shape.h"

#include "engine/base/error.h"

#define SPLIT_SIZE_DEFAULT GIB

static Usage *usage_new(void)
{
    Usage *usage = NEW(Usage);
    usage->references = 1;
    return usage;
}

static Usage *usage_retain(Usage *usage)
{
    reference_take(&usage->references);
    return usage;
}

static void usage_release(Usage *usage)
{
    if (reference_drop(&usage->references))
        free(usage);
}

static void usage_reset(Usage **usage)
{
    usage_release(*usage);
    *usage = usage_new();
}

static void tree_free(Tree *tree)
{
    for (size_t i = 0; i < tree->stacks.count; i++)
        stack_free(&tree->stacks.items[i]);
    vector_free(&tree->stacks);
    stack_free(&tree->levels);
    usage_release(tree->usage);
}

static void region_free(Region *region)
{
    buffer_free(&region->start);
    usage_release(region->usage);
}

Shape *shape_new(void)
{
    Shape *shape = NEW(Shape);
    *shape = (Shape){.references = 1, .split_size = SPLIT_SIZE_DEFAULT};
    vector_push(&shape->regions, (Region){.usage = usage_new()});
    return shape;
}

Shape *shape_retain(Shape *shape)
{
    reference_take(&shape->references);
    return shape;
}

void shape_release(Shape *shape)
{
    if (!shape || !reference_drop(&shape->references))
        return;
    for (size_t i = 0; i < shape->trees.count; i++)
        tree_free(&shape->trees.items[i]);
    for (size_t i = 0; i < shape->regions.count; i++)
        region_free(&shape->regions.items[i]);
    vector_free(&shape->trees);
    vector_free(&shape->regions);
    free(shape);
}

static Tree tree_copy(const Tree *tree)
{
    Tree copy = {.family = tree->family, .id = tree->id, .usage = usage_retain(tree->usage)};
    for (size_t i = 0; i < tree->stacks.count; i++) {
        Stack stack = {0};
        for (size_t run = 0; run < tree->stacks.items[i].count; run++)
            stack_push(&stack, run_retain(tree->stacks.items[i].items[run]));
        vector_push(&copy.stacks, stack);
    }
    return copy;
}

Shape *shape_copy(const Shape *shape)
{
    Shape *copy = NEW(Shape);
    *copy = (Shape){.references = 1, .layout = shape->layout, .split_size = shape->split_size};
    for (size_t i = 0; i < shape->trees.count; i++)
        vector_push(&copy->trees, tree_copy(&shape->trees.items[i]));
    for (size_t i = 0; i < shape->regions.count; i++) {
        const Region *region = &shape->regions.items[i];
        vector_push(&copy->regions,
                    (Region){buffer_of(buffer_slice(&region->start)), usage_retain(region->usage)});
    }
    return copy;
}

void shape_finish(Shape *shape)
{
    for (size_t i = 0; i < shape->trees.count; i++) {
        Tree *tree = &shape->trees.items[i];
        tree->levels = stacks_join(tree->stacks.items, tree->stacks.count);
    }
}

Tree *shape_find_tree(const Shape *shape, Slice family)
{
    for (size_t i = 0; i < shape->trees.count; i++) {
        if (slice_is(family, shape->trees.items[i].family.name))
            return &shape->trees.items[i];
    }
    return NULL;
}

int shape_require_tree(const Shape *shape, Slice family, Tree **tree)
{
    *tree = shape_find_tree(shape, family);
    if (*tree)
        return 0;
    return error_set(ENOENT, "the family %s is not declared; mkdir it under families/",
                     QUOTE(family));
}

size_t shape_find_region(const Shape *shape, Slice row)
{
    size_t low = 0;
    for (size_t high = shape->regions.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (slice_compare(buffer_slice(&shape->regions.items[middle].start), row) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

KeyRange shape_region_range(const Shape *shape, size_t region)
{
    const Region *regions = shape->regions.items;
    bool last = region + 1 == shape->regions.count;
    return (KeyRange){buffer_slice(&regions[region].start),
                      last ? SLICE_EMPTY : buffer_slice(&regions[region + 1].start)};
}

uint64_t shape_region_disk(const Shape *shape, size_t region)
{
    uint64_t disk = 0;
    for (size_t i = 0; i < shape->trees.count; i++) {
        const Stack *stack = &shape->trees.items[i].stacks.items[region];
        for (size_t run = 0; run < stack->count; run++)
            disk += stack->items[run]->disk;
    }
    return disk;
}

size_t shape_depth(const Shape *shape)
{
    size_t depth = 0;
    for (size_t i = 0; i < shape->trees.count; i++)
        depth = MAX(depth, shape->trees.items[i].levels.count);
    return depth;
}

Tree *shape_add_tree(Shape *shape, const Family *family, uint64_t id)
{
    Tree tree = {.family = *family, .id = id, .usage = usage_new()};
    for (size_t i = 0; i < shape->regions.count; i++)
        vector_push(&tree.stacks, (Stack){0});
    size_t position = 0;
    while (position < shape->trees.count &&
           strcmp(shape->trees.items[position].family.name, family->name) < 0)
        position++;
    vector_insert(&shape->trees, position, tree);
    return &shape->trees.items[position];
}

void shape_remove_tree(Shape *shape, Tree *tree)
{
    size_t position = (size_t)(tree - shape->trees.items);
    tree_free(tree);
    vector_remove(&shape->trees, position);
}

static int tree_split(Tree *tree, size_t region, Slice key)
{
    vector_insert(&tree->stacks, region + 1, (Stack){0});
    Stack *left = &tree->stacks.items[region];
    KeyRange right = {.start = key};
    int result = 0;
    for (size_t run = 0; result == 0 && run < left->count; run++)
        result = stack_push_range(left + 1, left->items[run], right);
    return result < 0 ? result : stack_erase(left, right);
}

int shape_split(Shape *shape, Slice key)
{
    size_t region = shape_find_region(shape, key);
    if (slice_equal(key, buffer_slice(&shape->regions.items[region].start)))
        return 0;
    if (shape->regions.count == TABLE_REGION_MAX)
        return error_set(E2BIG, "a table has at most %d regions", TABLE_REGION_MAX);

    usage_reset(&shape->regions.items[region].usage);
    vector_insert(&shape->regions, region + 1, (Region){buffer_of(key), usage_new()});
    int result = 0;
    for (size_t i = 0; result == 0 && i < shape->trees.count; i++)
        result = tree_split(&shape->trees.items[i], region, key);
    return result;
}

void shape_join(Shape *shape, size_t region)
{
    for (size_t i = 0; i < shape->trees.count; i++) {
        Tree *tree = &shape->trees.items[i];
        Stack *pair = &tree->stacks.items[region - 1];
        Stack joined = stacks_join(pair, 2);
        stack_free(&pair[0]);
        stack_free(&pair[1]);
        pair[0] = joined;
        vector_remove(&tree->stacks, region);
    }
    usage_reset(&shape->regions.items[region - 1].usage);
    region_free(&shape->regions.items[region]);
    vector_remove(&shape->regions, region);
}

void shape_reset_usage(Shape *shape)
{
    for (size_t i = 0; i < shape->trees.count; i++)
        usage_reset(&shape->trees.items[i].usage);
    for (size_t i = 0; i < shape->regions.count; i++)
        usage_reset(&shape->regions.items[i].usage);
}

bool part_walk_next(PartWalk *walk)
{
    const Shape *shape = walk->shape;
    for (; walk->region < shape->regions.count; walk->region++, walk->tree = 0) {
        for (; walk->tree < shape->trees.count; walk->tree++, walk->run = 0) {
            const Stack *stack = &shape->trees.items[walk->tree].stacks.items[walk->region];
            for (; walk->run < stack->count; walk->run++, walk->next_part = 0) {
                const Run *run = stack->items[walk->run];
                if (walk->next_part < run->parts.count) {
                    walk->part = &run->parts.items[walk->next_part++];
                    return true;
                }
            }
        }
    }
    return false;
}
