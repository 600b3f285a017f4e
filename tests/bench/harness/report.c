#include "tests/bench/harness/report.h"

#include "tests/bench/harness/process.h"

#include <math.h>
#include <stdio.h>

static size_t row_count;
static Buffer versions;

static Text scaled_amount(double amount, double step, const char *const *units)
{
    for (; amount >= 999.5 && units[1]; units++)
        amount /= step;
    return text_format(amount >= 999.5 ? "%.0f%s" : "%.3g%s", amount, *units);
}

Text report_amount(Unit unit, double amount)
{
    if (unit == UNIT_SECONDS)
        return scaled_amount(amount * 1e6, 1000, (const char *[]){" µs", " ms", " s", NULL});
    return scaled_amount(amount, 1024, (const char *[]){" B", " KiB", " MiB", " GiB", NULL});
}

Text report_count(size_t count)
{
    return scaled_amount((double)count, 1000, (const char *[]){"", " k", " M", NULL});
}

void report_row(const char *header, const char *cells)
{
    static const char *last_header = "";
    if (strcmp(header, last_header) != 0) {
        printf("\n| %s |\n|---|", header);
        for (const char *bar = header; (bar = strchr(bar, '|')); bar++)
            fputs("---|", stdout);
        putchar('\n');
        last_header = header;
    }
    printf("| %s |\n", cells);
    row_count++;
}

size_t report_row_count(void)
{
    return row_count;
}

#define RESULTS "Row | Work | cellfs | Peers | Ratio | Target"

void report_comparison(const Comparison *comparison)
{
    Buffer peers = {0};
    double best = INFINITY;
    for (const Cost *peer = comparison->peers; peer < comparison->peers + MAX_PEERS; peer++) {
        if (!peer->system)
            continue;
        buffer_printf(&peers, "%s%s %s", peers.len ? "; " : "", peer->system,
                      report_amount(comparison->unit, peer->amount).text);
        best = fmin(best, peer->amount);
    }
    double ratio = best / comparison->cellfs;
    report_row(RESULTS, TEXT("`%s` | %s | %s | %s | %s | %gx%s", comparison->row, comparison->work,
                             report_amount(comparison->unit, comparison->cellfs).text,
                             buffer_text(&peers), peers.len ? TEXT("**%.2fx**", ratio) : "",
                             comparison->target, ratio < comparison->target ? ", missed" : ""));
    buffer_free(&peers);
}

void report_limit(const char *row, const char *work, Unit unit, double amount, double limit)
{
    report_row(RESULTS,
               TEXT("`%s` | %s | %s | | | under %s%s", row, work, report_amount(unit, amount).text,
                    report_amount(unit, limit).text, amount < limit ? "" : ", missed"));
}

void report_version(const char *version)
{
    if (!strstr(buffer_text(&versions), version))
        buffer_printf(&versions, ", %s", version);
}

void report_setting(double scale)
{
    printf("\n%u cores of %s, %s of memory, %s on %s.\n", g_get_num_processors(),
           process_output("lscpu | sed -n 's/^Model name: *//p'").text,
           process_output("free -h | awk '/^Mem/ {print $2 \"B\"}'").text,
           process_output("findmnt -no FSTYPE -T .").text,
           process_output("uname -sr | cut -d- -f1").text);
    printf("%s%s. Scale %g.\n", process_output("cellfs --version").text, buffer_text(&versions),
           scale);
}
