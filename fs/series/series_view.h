/* The options of a view under a database: those of a query, and those of an import. */
#pragma once

#include "fs/core/view.h"
#include "tsdb/query.h"

typedef struct ColumnType {
    Slice column;
    ValueType type;
} ColumnType;

typedef struct SeriesView {
    View view; /* `times.unit` is precision= */
    Database *database;
    const Pattern *match; /* of measurements */

    /* Reading. The spec lacks its measurement, its reading, its tier and its waker. */
    QuerySpec spec;
    Slice from; /* as written */
    Slice to;
    TimeUnit epoch; /* of times that are written out; unknown for RFC 3339 */
    VECTOR(TagFilter) filters;
    VECTOR(SliceList) filter_values;
    VECTOR(Where) wheres;
    VECTOR(Aggregate) aggregates;
    SliceList fields;
    SliceList by;

    /* Writing. */
    VECTOR(Tag) added_tags; /* tag.K=V, which is also a filter */
    Slice bare_filter;      /* the first filter that is not of that form */
    Slice time_column;
    bool names_tags;
    SliceList tag_columns;
    VECTOR(ColumnType) types;
} SeriesView;

/* As view_read() and view_parse(), for a node in a database. Both need series_view_free(). */
int series_view_read(SeriesView *view, Node *node);
int series_view_parse(SeriesView *view, Node *node, const Slice *segments, size_t count);
void series_view_free(SeriesView *view);

/* Refuses the options that choose rows in ways that a removal cannot follow. */
int series_view_check_removal(const SeriesView *view);

/* true or false, or t or f, in any case. It leaves no message. */
bool boolean_parse(Slice text, Value *value);
