/*
 * Reading points. A query is a stream of rows from one snapshot, made in bounded memory; what the
 * rows are written as is not its business. One thread at a time may use it.
 */
#pragma once

#include "engine/scan.h"
#include "tsdb/database.h"

#include <glib.h>

typedef struct Query Query;

/* ---- What to read ---- */

typedef enum Reading {
    READ_TIER,
    READ_AUTO, /* the tiers that suit the range */
    READ_LAST, /* each series' newest value of each field */
} Reading;

typedef struct AggregateKind AggregateKind;

typedef struct Aggregate {
    const AggregateKind *kind;
    uint32_t percentile; /* in millionths of the whole */
    char name[12];
} Aggregate;

/* "mean", "p99.9" and so on. */
int aggregate_parse(Slice name, Aggregate *aggregate);

/* A test of a field's raw points, or of the results in a column named FIELD_AGGREGATE. */
typedef struct Where {
    Slice column;
    Comparison comparison;
    Slice text;            /* the operand as it was written... */
    ValueType number_type; /* ...and as a number or a boolean, unless this is TYPE_NONE */
    Value number;
    const Pattern *pattern; /* for COMPARE_MATCH */
} Where;

typedef enum PeriodUnit {
    PERIOD_NONE,
    PERIOD_NANOSECONDS, /* aligned to the epoch */
    PERIOD_DAYS,        /* these three follow the calendar of `zone` */
    PERIOD_WEEKS,       /* from Monday */
    PERIOD_MONTHS,
    PERIOD_ALL,
} PeriodUnit;

typedef struct Period {
    PeriodUnit unit;
    int64_t count;
    GTimeZone *zone; /* NULL for UTC */
} Period;

typedef enum Fill { FILL_NONE, FILL_NULL, FILL_PREVIOUS, FILL_LINEAR, FILL_NUMBER } Fill;

typedef enum Order {
    ORDER_TIME, /* then by series */
    ORDER_SERIES,
    ORDER_NEWEST,
} Order;

/* Told, by a writer, that a query that follows has more. It must not block. */
typedef struct Waker Waker;
struct Waker {
    void (*wake)(Waker *waker);
};

typedef struct QuerySpec {
    Selector selector;
    Reading reading;
    Slice tier; /* for READ_TIER */
    const Where *wheres;
    size_t where_count;

    Period every;
    bool grouped; /* merge the series that agree in the tags `by` */
    const Slice *by;
    size_t by_count;
    const Aggregate *aggregates;
    size_t aggregate_count;
    Fill fill;
    ValueType filler_type; /* for FILL_NUMBER */
    Value filler;

    Order order;
    uint64_t limit; /* rows; 0 for none */
    Waker *follow;  /* if not NULL, go on to the points that are written later */
} QuerySpec;

/* ---- What comes out ---- */

typedef struct ResultTag {
    Slice name;
    size_t values;  /* in the whole measurement */
    size_t longest; /* bytes in a value */
} ResultTag;

typedef struct ResultColumn {
    Slice name;
    Slice field;
    Aggregate aggregate; /* that it holds where rows are buckets */
    ValueType type; /* of most values; a sum that overflows it, or a filler, may have another */
    size_t longest; /* bytes in a string */
} ResultColumn;

typedef struct Heading {
    Slice measurement;
    const ResultTag *tags; /* by name */
    size_t tag_count;
    const ResultColumn *columns; /* by field, then as the aggregates were given */
    size_t column_count;
    size_t group_count;
} Heading;

typedef struct Row {
    int64_t time;
    uint32_t group; /* the rank of its series, or of its group of series, by their tags */
    const Value *values;
    const uint8_t *types; /* each a ValueType; TYPE_NONE where there is no value */
} Row;

/* The first column from `column` on that has a value, or `count`. */
static inline size_t row_next_value(const Row *row, size_t column, size_t count)
{
    while (column < count && row->types[column] == TYPE_NONE)
        column += count - column >= 8 && !load64((const char *)row->types + column) ? 8 : 1;
    return column;
}

typedef enum QueryState {
    QUERY_END,
    QUERY_ROW,
    QUERY_IDLE,    /* it follows, and has caught up: call again once woken */
    QUERY_RENEWED, /* it follows, and has moved on: the heading and the groups may differ */
} QueryState;

/* Checks the spec and takes the snapshot. The spec, and all it points to, must outlive it. */
int query_open(Database *database, const QuerySpec *spec, Query **query);

/* Returns a QueryState. The row is valid until the next call. An error is final. */
int query_next(Query *query, Row *row);

/* `group_count` is set once there has been a row. */
const Heading *query_heading(const Query *query);

/* Fills in a value for each of the heading's tags; it is empty where the group has none. */
void query_group_tags(const Query *query, uint32_t group, Slice *values);

/* No fewer than the rows that it will give. Ask before the first; it does bounded work. */
uint64_t query_row_bound(Query *query);

/* Whether it reads so little that it is not worth a thread. Ask before the first row. */
bool query_is_light(const Query *query);

typedef struct QueryReport {
    char tiers[TIER_MAX * (TIER_NAME_MAX + 2)]; /* the names of those that it reads */
    size_t series;
    size_t measurement_series;
    uint64_t chunks;         /* read so far */
    uint64_t chunks_decoded; /* the others were answered from their digests, or passed over */
    uint64_t chunk_bytes;
    uint64_t unflushed_points;
} QueryReport;

void query_report(const Query *query, QueryReport *report);

/* Accepts NULL. */
void query_close(Query *query);
