/* A question about a Dataset, in no database's language, and its answer by brute force. */
#pragma once

#include "tests/bench/series/dataset.h"

typedef enum QueryKind {
    QUERY_MAX,
    QUERY_MEAN,
    QUERY_SUM,
    QUERY_P99,
    QUERY_POINTS, /* the raw points */
    QUERY_HIGH,   /* those whose first field is above HIGH_USAGE */
    QUERY_LAST,   /* each host's newest point; the range is that of the whole dataset */
} QueryKind;

enum { HIGH_USAGE = 90 };

typedef struct Query {
    QueryKind kind;
    size_t fields; /* the first so many */
    size_t hosts;  /* so many from `first_host` on, or 0 for all */
    size_t first_host;
    size_t from; /* epoch seconds */
    size_t to;
    size_t every; /* an aggregate's bucket in seconds; 0 for the other kinds */
    bool by_host; /* or else the hosts are aggregated together */
} Query;

/* Enough of a result to tell whether it is right, whatever its order and format. */
typedef struct Answer {
    size_t count;
    double sum;
    double tolerance; /* relative; what the database allows itself beyond rounding */
} Answer;

static inline void answer_add(Answer *answer, double value)
{
    answer->count++;
    answer->sum += value;
}

/* Sums the last `columns` columns of each line after the header. */
Answer answer_from_csv(Slice csv, size_t columns);

Answer query_expect(const Query *query, const Dataset *dataset);

/* Lists for a query's text: `before` and `after` each name, and `between` them. */
Text query_fields(const Query *query, const char *before, const char *after, const char *between);
Text query_hosts(const Query *query, const char *before, const char *after, const char *between);
