/*
 * The benchmark: cellfs, through a mount with default settings, beside its peers in one run.
 * docs/performance.md gives the method.
 *
 * It runs in a scratch folder, so every path here is relative. Any failure or wrong answer ends
 * the program, which is why nothing returns an error.
 */
#pragma once

#include "engine/base/buffer.h"

#include <glib.h>

/* Whether the command line asks for this row ("put/random"), or for any row of this group. */
bool bench_wants(const char *name);

/* False when cellfs is measured alone. */
bool bench_has_peers(void);

/* An amount of work at the scale asked for; at least 1. */
size_t bench_scaled(size_t amount);

/* Seconds on a steady clock. */
double bench_now(void);

/* Sorts `times` and returns the one that `fraction` of them do not exceed. */
double bench_quantile(double *times, size_t count, double fraction);

__attribute__((format(printf, 1, 2))) _Noreturn void bench_fail(const char *format, ...);

#define bench_check(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            bench_fail(__VA_ARGS__);                                                               \
    } while (0)

/* A short formatted string, valid to the end of the statement. */
typedef struct Text {
    char text[1024];
} Text;

__attribute__((format(printf, 1, 2))) Text text_format(const char *format, ...);
#define TEXT(...) (text_format(__VA_ARGS__).text)

/* The groups of rows; main.c lists them. */
void bench_ingest(void);
void bench_query(void);
void bench_size(void);
void bench_put(void);
void bench_read(void);
void bench_ycsb(void);
void bench_csv(void);
void bench_cell(void);
void bench_scale(void);
void bench_wide(void);
