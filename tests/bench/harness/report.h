/* The results, printed as they come in as Markdown tables. */
#pragma once

#include "tests/bench/bench.h"

typedef enum Unit { UNIT_SECONDS, UNIT_BYTES } Unit;

/* What a piece of work cost one system. Less is better. */
typedef struct Cost {
    const char *system; /* NULL if it was not measured */
    double amount;
} Cost;

enum { MAX_PEERS = 2 };

typedef struct Comparison {
    const char *row;
    const char *work;
    Unit unit;
    double cellfs;
    Cost peers[MAX_PEERS];
    double target; /* for the best peer's cost over that of cellfs */
} Comparison;

void report_comparison(const Comparison *comparison);

/* A figure of cellfs alone that must stay under `limit`. */
void report_limit(const char *row, const char *work, Unit unit, double amount, double limit);

/* A row of any table; the header is printed when it differs from the last row's. */
void report_row(const char *header, const char *cells);
size_t report_row_count(void);

/* "1.25 ms", "310 MiB"; and "2.5 M". */
Text report_amount(Unit unit, double amount);
Text report_count(size_t count);

/* Notes a system's name and version for report_setting(). */
void report_version(const char *version);

/* The closing paragraph: hardware, versions and scale. */
void report_setting(double scale);
