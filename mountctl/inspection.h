/* What backup, check and salvage share: showing progress and damage, and making a new store. */
#pragma once

#include "engine/lsm/repair.h"
#include "mountctl/progress.h"

/* Prints each piece of damage on standard output. */
typedef struct Inspection {
    Inspector inspector;
    ProgressBar bar;
    size_t findings;
} Inspection;

void inspection_start(Inspection *inspection, const char *label);
void inspection_finish(Inspection *inspection);

/* Makes the directory for a copy of the store or mount at `original`, and locks it. */
int destination_open(const char *path, const char *original, Disk **disk);
