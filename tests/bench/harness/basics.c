/* The small helpers of bench.h. */
#include "tests/bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

double bench_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_quantile(double *times, size_t count, double fraction)
{
    qsort(times, count, sizeof(*times), compare_doubles);
    return times[(size_t)ceil(fraction * (double)count) - 1];
}

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

Text text_format(const char *format, ...)
{
    Text text;
    va_list arguments;
    va_start(arguments, format);
    int len = vsnprintf(text.text, sizeof(text.text), format, arguments);
    va_end(arguments);
    bench_check(len < (int)sizeof(text.text), "too long: %s", text.text);
    return text;
}
