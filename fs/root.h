/* The whole tree over one store. */
#pragma once

#include "fs/core/tree.h"

/* The store must outlive the tree. */
int tree_open(Store *store, Tree **tree);

/* Every handle and node must have been released. Frees the tree, even where it fails. */
int tree_close(Tree *tree);
