/*
 * Generated measurements in the shape of TSBS cpu-only: the measurement `cpu`, with ten tags and
 * ten fields for each host, every ten seconds, in time order.
 */
#pragma once

#include "tests/bench/bench.h"

#define DATASET_FILE "cpu.lp"

enum {
    FIELD_COUNT = 10,
    INTERVAL = 10,             /* seconds between a host's points */
    DATASET_START = 1704067200 /* 2024-01-01T00:00:00Z */
};

extern const char *const field_names[FIELD_COUNT];

typedef enum ValueKind {
    VALUES_WALKS,   /* integers that wander between 0 and 100, as in TSBS */
    VALUES_FLOATS,  /* a sensor's readings with two decimals: slow drift, and noise */
    VALUES_COUNTERS /* integers that rise, each at a rate of its own */
} ValueKind;

typedef struct Dataset {
    size_t hosts;
    size_t points; /* of each host */
    double *values;
} Dataset;

/* Writes DATASET_FILE, and keeps the values to check answers by. */
Dataset dataset_generate(ValueKind kind, size_t hosts, size_t points);
void dataset_free(Dataset *dataset);

/* The FIELD_COUNT values of one point. */
static inline double *dataset_point(const Dataset *dataset, size_t host, size_t point)
{
    return dataset->values + (point * dataset->hosts + host) * FIELD_COUNT;
}

static inline size_t dataset_value_count(const Dataset *dataset)
{
    return dataset->hosts * dataset->points * FIELD_COUNT;
}

/* How many hours it reaches into. */
static inline size_t dataset_hours(const Dataset *dataset)
{
    return (dataset->points * INTERVAL + 3599) / 3600;
}
