/* A time-series database under test. One runs at a time. */
#pragma once

#include "tests/bench/series/query.h"

typedef struct Database {
    const char *name;

    /* Starts it, empty. */
    void (*start)(void);

    /* Takes in DATASET_FILE and does the work that was put off, as far as it can be told to. */
    void (*ingest)(void);

    /* Puts a query in its language; the time that `fetch` then takes is what is measured. */
    Text (*phrase)(const Query *query);
    void (*fetch)(const char *request, Buffer *reply);
    Answer (*parse)(const Query *query, Slice reply);

    /* Stops it cleanly and returns the bytes of its data on disk. */
    double (*stop)(void);
} Database;

extern const Database cellfs_database;
extern const Database influx_database;
extern const Database victoria_database;
