/* CSV import and export, beside the sqlite3 shell with a primary key. */
#include "tests/bench/harness/files.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/cells.h"
#include "tests/bench/tables/people.h"
#include "tests/unit/random.h"

#define SQLITE "sqlite3 -csv -header -cmd 'PRAGMA cache_size = -524288' people.db "

void people_write(size_t count)
{
    static const char *const names[] = {"Ada", "Bruno", "Chen", "Dara", "Emil", "Farah", "Gita"};
    static const char *const cities[] = {"Lisbon", "Nairobi", "Osaka", "Quito", "Tallinn"};
    static const char *const plans[] = {"free", "team", "enterprise"};
    Random random = {3};
    FILE *file = file_create(PEOPLE_FILE);
    fputs("row," PEOPLE_COLUMNS "\n", file);
    for (size_t number = 0; number < count; number++) {
        size_t a = random_below(&random, INT32_MAX);
        size_t b = random_below(&random, INT32_MAX);
        const char *name = names[a % COUNT_OF(names)];
        fprintf(file, "%.*s,\"%zu High Street, %s\",%zu,%zu.%02zu,", KEY_LEN,
                cell_line(KEYS_RANDOM, number, 0).key, a % 997, cities[b % COUNT_OF(cities)],
                18 + a % 61, b % 9973, a % 100);
        fprintf(file, "%s%zu@example.com,20%02zu-%02zu-%02zu,%s,%s\n", name, number, b % 25,
                1 + a % 12, 1 + b % 28, name, plans[b % COUNT_OF(plans)]);
    }
    file_finish(file);
}

static Digest digest_of_records(const char *path)
{
    Slice file = file_map(path);
    Slice rest = file;
    Slice line;
    Digest digest = {0};
    slice_cut(&rest, '\n', &line);
    while (slice_cut(&rest, '\n', &line))
        digest_add(&digest, line, SLICE_EMPTY);
    file_unmap(file);
    return digest;
}

static double time_export(const char *command)
{
    double seconds = process_shell(TEXT("%s >/dev/null", command));
    process_shell(TEXT("%s >exported.csv", command));
    digest_check(digest_of_records("exported.csv"), digest_of_records(PEOPLE_FILE), command);
    process_shell("rm exported.csv");
    return seconds;
}

void bench_csv(void)
{
    size_t count = bench_scaled(2000000);
    people_write(count);
    Text work = text_format("CSV of %s rows and 8 columns", report_count(count).text);
    Comparison import = {.row = "csv/import", .work = work.text, .target = 3};
    Comparison export = {.row = "csv/export", .work = work.text, .target = 3};

    pid_t daemon = cells_mount();
    import.cellfs = process_shell("cat " PEOPLE_FILE " >" TABLE "/put.csv;"
                                  "printf 'flush\\ncompact\\n' >" TABLE "/ctl");
    export.cellfs = time_export("cat " TABLE "/scan.csv");
    mount_finish(daemon);

    if (bench_has_peers()) {
        report_version(TEXT("SQLite %s", process_output("sqlite3 -version | cut -d' ' -f1").text));
        import.peers[0].system = export.peers[0].system = "sqlite3";
        import.peers[0].amount = process_shell(
            SQLITE "'CREATE TABLE people(id TEXT PRIMARY KEY, " PEOPLE_COLUMNS ") WITHOUT ROWID' "
                   "'.import --skip 1 " PEOPLE_FILE " people'");
        export.peers[0].amount = time_export(SQLITE "'SELECT * FROM people ORDER BY id'");
    }
    if (bench_wants(import.row))
        report_comparison(&import);
    if (bench_wants(export.row))
        report_comparison(&export);
}
