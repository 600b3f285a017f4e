/* Reading the figures in a mount's `stats`. Names are given without their "cellfs_". */
#pragma once

#include "engine/base/metrics.h"

/* The sum of a figure's samples in the text of `stats`; or of those whose first label is `label`,
 * unless that is NULL. */
uint64_t stats_sum(Slice stats, const char *name, const MetricLabel *label);

/* The figure as the mount at `top` gives it now, or 0 if it cannot be read. */
uint64_t stats_fetch(const char *top, const char *name);
