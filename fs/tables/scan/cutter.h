/* Cuts the range of a scan into pieces of about one size, without reading any data. */
#pragma once

#include "engine/table.h"

typedef struct Cutter {
    Snapshot *snapshot;
    Scan scan;
    uint64_t piece_cells;
    Buffer position;      /* where the next piece starts */
    VECTOR(Buffer) stops; /* keys after that, the nearest last; the first is the range's own stop */
} Cutter;

/* The snapshot, and what the scan points to, must outlive the cutter. */
void cutter_init(Cutter *cutter, Snapshot *snapshot, const Scan *scan, uint64_t piece_cells);

/* 1 and the next piece, in ascending order, or 0 after the last. */
int cutter_next(Cutter *cutter, Buffer *start, Buffer *stop);

void cutter_free(Cutter *cutter);

/* Sets `middle` to a key about half-way through a range. False if there is none short enough. */
bool key_between(KeyRange range, Buffer *middle);
