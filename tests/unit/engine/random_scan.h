/* Scans with every option chosen at random, in the names of the model. */
#pragma once

#include "tests/unit/engine/model.h"
#include "tests/unit/random.h"

/* `scan` points into the rest, so it must not be moved. */
typedef struct RandomScan {
    Scan scan;
    Slice rows[6];
    Column columns[4];
    Condition conditions[2];
    Pattern *match;
} RandomScan;

/* The table has at least one family. */
void random_scan_init(RandomScan *made, Random *random, const ModelTable *table, int64_t now);
void random_scan_free(RandomScan *made);

size_t random_family(Random *random, const ModelTable *table);
size_t random_qualifier(Random *random);
KeyRange random_range(Random *random);

/* One of a few times, so that they clash: mostly in the last minute, sometimes ahead. */
int64_t random_time(Random *random, int64_t now);
