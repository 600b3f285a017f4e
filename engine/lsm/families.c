/* Declaring, changing, emptying and dropping families. */
#include "engine/base/error.h"
#include "engine/lsm/compaction.h"
#include "engine/lsm/edit.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"

int lsm_schema(Table *base, Schema *schema)
{
    Shape *shape = NULL;
    int result = catalog_shape(lsm_table(base), &shape);
    if (result < 0)
        return result;
    for (size_t i = 0; i < shape->trees.count; i++)
        vector_push(&schema->families, shape->trees.items[i].family);
    schema->layout = shape->layout;
    schema->split_size = shape->split_size;
    shape_release(shape);
    return 0;
}

int lsm_add_family(Table *base, const Family *family)
{
    LsmTable *table = lsm_table(base);
    Slice name = slice_of(family->name);
    Shape *draft = NULL;
    int result = command_begin(table, &draft);
    if (result == 0 && shape_find_tree(draft, name))
        result = error_set(EEXIST, "the family %s exists already", QUOTE(name));
    if (result == 0 && draft->trees.count == TABLE_FAMILY_MAX)
        result = error_set(E2BIG, "a table has at most %d families", TABLE_FAMILY_MAX);
    if (result == 0)
        shape_add_tree(draft, family, table->store->shelf.next_number++);
    return command_end(table, draft, result);
}

/* Whether `next` would show a version that `now` hides. */
static bool keeps_more(const FamilyOptions *next, const FamilyOptions *now)
{
    if (next->versions > now->versions)
        return true;
    return now->ttl != TTL_FOREVER && (next->ttl == TTL_FOREVER || next->ttl > now->ttl ||
                                       next->min_versions > now->min_versions);
}

static void set_purged_family(LsmTable *table, uint64_t id)
{
    pthread_mutex_lock(&table->store->lock);
    table->purged_family = id;
    table->purge_time = store_expiry_time(&table->store->store);
    pthread_mutex_unlock(&table->store->lock);
}

/* Removes for good what the family's present options hide, if the new ones would show it. */
static int purge_hidden(LsmTable *table, const Family *family)
{
    Slice name = slice_of(family->name);
    Shape *shape = NULL;
    Tree *tree = NULL;
    int result = catalog_shape(table, &shape);
    if (result == 0)
        result = shape_require_tree(shape, name, &tree);
    bool needed = result == 0 && keeps_more(&family->options, &tree->family.options);
    if (needed)
        set_purged_family(table, tree->id);
    shape_release(shape);
    if (!needed)
        return result;

    maintenance_begin(table);
    result = flush_family(table, name);
    if (result == 0)
        result = compact_table(table, name, COMPACT_MAJOR);
    maintenance_end(table);
    return result;
}

int lsm_alter_family(Table *base, const Family *family)
{
    LsmTable *table = lsm_table(base);
    pthread_mutex_lock(&table->writing);
    int result = purge_hidden(table, family);
    if (result == 0) {
        Shape *draft = NULL;
        Tree *tree = NULL;
        result = command_begin(table, &draft);
        if (result == 0)
            result = shape_require_tree(draft, slice_of(family->name), &tree);
        if (result == 0)
            tree->family = *family;
        result = command_end(table, draft, result);
    }
    set_purged_family(table, 0);
    pthread_mutex_unlock(&table->writing);
    return result;
}

int lsm_drop_family(Table *base, Slice name)
{
    Shape *draft = NULL;
    Tree *tree = NULL;
    int result = command_begin(lsm_table(base), &draft);
    if (result == 0)
        result = shape_require_tree(draft, name, &tree);
    if (result == 0)
        shape_remove_tree(draft, tree);
    return command_end(lsm_table(base), draft, result);
}

static bool is_everything(KeyRange range)
{
    return !range.start.len && !range.stop.len;
}

static int erase_tree(LsmStore *store, Tree *tree, KeyRange range)
{
    /* Under a new id the family has nothing in the log or a MemStore, so it needed no flush. */
    if (is_everything(range))
        tree->id = store->shelf.next_number++;
    int result = 0;
    for (size_t region = 0; result == 0 && region < tree->stacks.count; region++)
        result = stack_erase(&tree->stacks.items[region], range);
    return result;
}

static int erase_flushed(LsmTable *table, Slice family, KeyRange range)
{
    Shape *draft = NULL;
    Tree *only = NULL;
    int result = command_begin(table, &draft);
    if (result == 0 && family.len)
        result = shape_require_tree(draft, family, &only);
    for (size_t i = 0; result == 0 && i < draft->trees.count; i++) {
        if (!only || only == &draft->trees.items[i])
            result = erase_tree(table->store, &draft->trees.items[i], range);
    }
    return command_end(table, draft, result);
}

int lsm_erase(Table *base, Slice family, KeyRange range)
{
    LsmTable *table = lsm_table(base);
    pthread_mutex_lock(&table->writing);
    int result = is_everything(range) ? 0 : flush_family(table, family);
    if (result == 0)
        result = erase_flushed(table, family, range);
    if (result == 0 && is_everything(range) && !family.len)
        table->newest_time = 0;
    pthread_mutex_unlock(&table->writing);
    return result;
}
