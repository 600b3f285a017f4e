/* series/: the time-series databases. */
#pragma once

#include "fs/core/tree.h"

extern const Subtree series_subtree;
