/*
 * A pass: a query's work on one snapshot. (One that follows makes a new pass for each batch of
 * later points.)
 *
 * Time is cut into windows that each give about as many rows as fit in memory. For each window,
 * every group's rows are made from the feed and put in the sorter, which is then read out. No
 * value is carried from one window to the next; what needs an earlier value looks back for it. So
 * windows can as well be taken backwards, or all of them for one group after another.
 */
#pragma once

#include "tsdb/query/groups.h"
#include "tsdb/query/sorter.h"
#include "tsdb/query/tally.h"

/* A field's results in the nearest bucket outside the window that has any. */
typedef struct Neighbours {
    int64_t *indexes; /* by input; NO_START where there is none */
    Datum *results;   /* by output */
    Buffer *texts;
} Neighbours;

/* How many rows the selected series probably have in some stretch of time. */
typedef struct Density {
    TimeRange range;
    double rows;
} Density;

typedef struct Pass {
    Database *database;
    Catalog *catalog;
    Plan plan;
    MemberList members;
    Feed feed;
    size_t memory; /* for each of the sorter, the buckets and the percentiles */
    size_t charged;

    bool started;
    Groups groups;
    VECTOR(Density) densities; /* in time order */
    TimeRange range;           /* that the rows are in */
    TimeRange rest;            /* that no window has covered */
    size_t group;              /* being read, if the order is by series */
    /* By position in the groups: a series has no bucket between the latest window and this time. It
     * spares reading it for each window, as sparse and short-lived ones would need. */
    int64_t *dormant_until;
    Sorter sorter;

    Tally tally;
    Sample *samples;
    Datum *results;    /* by output */
    PlacedData placed; /* of the sparse row being made */
    Neighbours before;
    Neighbours after;
    size_t *lookahead; /* by input: no bucket before this one, from the current on, has any */
} Pass;

static inline const Member *pass_member(const Pass *pass, size_t position)
{
    return &pass->members.items[pass->groups.members[position]];
}

static inline bool pass_goes_backward(const Pass *pass)
{
    return pass->plan.spec->order == ORDER_NEWEST;
}

/* ---- snapshot.c ---- */

/* Where a pass of a query that follows takes up from the one before. */
typedef struct Resumption {
    Tier tier;
    bool is_points;
    int64_t buckets_from;
} Resumption;

/*
 * Makes a pass, and whether or not that fails it must be given to pass_free(). `tap` is NULL unless
 * the query follows; it is put in place, or emptied, in the same moment. `resumption` is NULL for
 * the first pass.
 */
int pass_open(Pass *pass, Database *database, const QuerySpec *spec, Tap *tap,
              const Resumption *resumption);

/* ---- pass.c ---- */

/* 1 and a row, or 0 at the end. */
int pass_next(Pass *pass, Row *row);
void pass_free(Pass *pass);

/* Adds the row in `pass->results` to the sorter, if it passes the tests of results. */
int pass_emit(Pass *pass, int64_t time, uint32_t group);

/* Of the members at these positions in the groups: the start of the first, or last, bucket of its
 * tier with a point in `range`. NO_START if there is none. */
int pass_find_edge(Pass *pass, size_t start, size_t stop, TimeRange range, bool last,
                   int64_t *time);

/* ---- memory.c ---- */

/* Sets `memory` by what the budget has left. */
void pass_choose_memory(Pass *pass);

/* Reserves `members`. */
void pass_make_room_for(Pass *pass, size_t members);

/* Sets `groups`. */
int pass_make_groups(Pass *pass);

/* Charges the budget with what it holds; or, once that is freed, with nothing. */
void pass_account(Pass *pass);
void pass_refund(Pass *pass);

/* ---- survey.c ---- */

/* Sets `range` and `densities`. */
void pass_survey(Pass *pass);

uint64_t pass_row_bound(Pass *pass);
bool pass_is_light(const Pass *pass);

/* ---- windows.c ---- */

/* The next window of `pass->rest`, which is not empty. */
TimeRange pass_next_window(const Pass *pass);

/* ---- points.c and buckets.c: each adds one group's rows in a window to the sorter. ---- */

int pass_make_points(Pass *pass, uint32_t group, TimeRange window);
int pass_make_last(Pass *pass, uint32_t group);
int pass_make_buckets(Pass *pass, uint32_t group, TimeRange window);

/* After a window of buckets: moves `rest` past the time in which every series is dormant. */
void pass_skip_gap(Pass *pass);

/* Tallies a group's points in `range` into one bucket of the grid. */
int pass_tally_bucket(Pass *pass, uint32_t group, int64_t index, TimeRange range);

/* ---- fill.c ---- */

/* Before the window is tallied: finds the buckets that its gaps may be filled from. */
int fill_prepare(Pass *pass, uint32_t group, int64_t first_index, int64_t stop_index);

/* Completes `pass->results` for the bucket at `position`. Positions must come in order. */
int fill_results(Pass *pass, size_t position);

void neighbours_free(Neighbours *neighbours, const Plan *plan);
