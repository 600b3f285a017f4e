/* A progress bar on standard error, drawn only if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct ProgressBar {
    const char *label;
    bool on_terminal;
    bool drawn;
    int64_t start;
    int64_t last_drawn;
} ProgressBar;

void progress_start(ProgressBar *bar, const char *label);

/* In bytes; `total` is 0 if unknown. Cheap enough to call for every block. */
void progress_update(ProgressBar *bar, uint64_t done, uint64_t total);

/* Clears the line. */
void progress_finish(ProgressBar *bar);
