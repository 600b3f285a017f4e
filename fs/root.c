/* The root directory: README, stats, errors, and a directory for each subtree. */
#include "fs/root.h"

#include "engine/base/metrics.h"
#include "fs/backup_file.h"
#include "fs/files/text_file.h"
#include "fs/readme.h"
#include "fs/series/series.h"
#include "fs/tables/tables.h"

#include <unistd.h>

static const Subtree *const subtrees[] = {
    &series_subtree,
    &tables_subtree,
};

typedef struct Root {
    Node node;
    Node *directories[COUNT_OF(subtrees)];
} Root;

static Root *root_of(const Tree *tree)
{
    return CONTAINER_OF(tree->root, Root, node);
}

static int render_readme(Node *file, Buffer *out)
{
    (void)file;
    buffer_append(out, slice_of(readme_text));
    return 0;
}

static int render_errors(Node *file, Buffer *out)
{
    error_log_render(&file->tree->errors, out);
    return 0;
}

static void render_own_metrics(Tree *tree, Buffer *out)
{
    const MetricValue figures[] = {
        {{"process_id", METRIC_GAUGE, "The daemon's process id."}, (uint64_t)getpid()},
        {{"start_time_seconds", METRIC_GAUGE, "When the store was mounted."},
         (uint64_t)(tree->start_time / SECOND)},
        {{"records_stored_total", METRIC_COUNTER, "Records taken in by bulk files and ops."},
         tree->records_stored},
        {{"records_refused_total", METRIC_COUNTER, "Bad records, whether or not skipped."},
         tree->records_refused},
        {{"errors_total", METRIC_COUNTER, "Lines written to errors."},
         error_log_count(&tree->errors)},
        {{"open_file_bytes", METRIC_GAUGE, "Memory held by open files."}, tree->buffered},
    };
    metrics_write(out, figures, COUNT_OF(figures));
}

static int render_stats(Node *file, Buffer *out)
{
    render_own_metrics(file->tree, out);
    store_metrics(file->tree->store, out);
    for (size_t i = 0; i < COUNT_OF(subtrees); i++) {
        if (subtrees[i]->metrics)
            subtrees[i]->metrics(root_of(file->tree)->directories[i], out);
    }
    return 0;
}

static const TextFile readme_file = TEXT_FILE(render_readme);
static const TextFile stats_file = TEXT_FILE(render_stats);
static const TextFile errors_file = TEXT_FILE(render_errors);

static int lookup_subtree(Node *directory, Slice name, Node **child)
{
    for (size_t i = 0; i < COUNT_OF(subtrees); i++) {
        if (slice_is(name, subtrees[i]->name)) {
            *child = node_retain(root_of(directory->tree)->directories[i]);
            return 0;
        }
    }
    return node_absent();
}

static int list_subtrees(Node *directory, Listing **listing)
{
    (void)directory;
    NameList names = {0};
    for (size_t i = 0; i < COUNT_OF(subtrees); i++)
        vector_push(&names, memory_copy(subtrees[i]->name, strlen(subtrees[i]->name)));
    *listing = listing_of_names(&names, true);
    return 0;
}

static const Entry root_entries[] = {
    {.name = BACKUP_FILE_NAME, .ops = &backup_file_ops, .unlisted = true},
    {.name = "README", .ops = &readme_file.ops},
    {.name = "errors", .ops = &errors_file.ops},
    {.name = "stats", .ops = &stats_file.ops},
    {0},
};

static const NodeOps root_ops = {
    .is_directory = true,
    .entries = root_entries,
    .lookup = lookup_subtree,
    .list = list_subtrees,
};

int tree_open(Store *store, Tree **tree)
{
    Tree *self = NEW(Tree);
    self->store = store;
    self->start_time = clock_wall(store_clock(store));
    error_log_init(&self->errors);
    task_pool_init(&self->tasks);
    self->root = node_new(NULL, SLICE_EMPTY, &root_ops, sizeof(Root));
    self->root->tree = self;

    Failure failure = {0};
    for (size_t i = 0; i < COUNT_OF(subtrees) && !failure.result; i++) {
        Node **directory = &root_of(self)->directories[i];
        failure_keep(&failure,
                     subtrees[i]->start(self->root, slice_of(subtrees[i]->name), directory));
    }
    if (failure.result < 0)
        tree_close(self);
    else
        *tree = self;
    return failure_raise(&failure);
}

int tree_close(Tree *tree)
{
    task_pool_free(&tree->tasks);
    Failure failure = {0};
    for (size_t i = 0; i < COUNT_OF(subtrees); i++) {
        Node *directory = root_of(tree)->directories[i];
        if (directory && subtrees[i]->stop)
            failure_keep(&failure, subtrees[i]->stop(directory));
        node_release(directory);
    }
    node_release(tree->root);
    error_log_free(&tree->errors);
    free(tree);
    return failure_raise(&failure);
}
