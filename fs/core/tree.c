#include "fs/core/tree.h"

void node_report(const Node *node)
{
    node_report_child(node, SLICE_EMPTY);
}

void node_report_child(const Node *directory, Slice name)
{
    Tree *tree = directory->tree;
    Buffer path = {0};
    node_path(directory, &path);
    if (path.len && name.len)
        buffer_append_byte(&path, '/');
    buffer_append(&path, name);
    error_log_add(&tree->errors, clock_wall(store_clock(tree->store)), buffer_slice(&path),
                  error_message());
    buffer_free(&path);
}

void tree_charge(Tree *tree, size_t *charged, size_t bytes)
{
    if (bytes == *charged)
        return;
    budget_charge(store_budget(tree->store), bytes);
    budget_refund(store_budget(tree->store), *charged);
    atomic_fetch_add_explicit(&tree->buffered, bytes - *charged, memory_order_relaxed);
    *charged = bytes;
}

bool tree_is_short_of_memory(Tree *tree)
{
    return atomic_load_explicit(&tree->buffered, memory_order_relaxed) >
           store_budget(tree->store)->limit / 8;
}
