/* The directory tables/. */
#pragma once

#include "fs/core/tree.h"

extern const Subtree tables_subtree;
