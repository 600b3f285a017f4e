/* cellfs as a Database: cat into write.lp, and paths for queries. */
#include "tests/bench/harness/files.h"
#include "tests/bench/harness/mount.h"
#include "tests/bench/series/database.h"

#define DB MOUNT "/series/bench"

static pid_t daemon_id;

static void start(void)
{
    daemon_id = mount_fresh();
    process_shell("mkdir " DB);
}

static void ingest(void)
{
    process_shell("cat " DATASET_FILE " >" DB "/write.lp; printf 'flush\\ncompact\\n' >" DB "/ctl");
}

static Text phrase(const Query *query)
{
    static const char *const aggregates[] = {
        [QUERY_MAX] = "max", [QUERY_MEAN] = "mean", [QUERY_SUM] = "sum", [QUERY_P99] = "p99"};
    if (query->kind == QUERY_LAST)
        return text_format(DB "/last/cpu.csv");

    /* What does not vary comes first, as in a dashboard: the kernel remembers those segments. */
    Text view = text_format(query->every ? "auto/epoch=s" : "raw/epoch=s");
    if (query->fields < FIELD_COUNT)
        view = text_format("%s/fields=%s", view.text, query_fields(query, "", "", ",").text);
    if (query->every)
        view = text_format("%s/every=%zus/agg=%s/by=%s", view.text, query->every,
                           aggregates[query->kind], query->by_host ? "hostname" : "");
    else /* the peers answer a series at a time too */
        view = text_format("%s/order=series", view.text);
    if (query->kind == QUERY_HIGH)
        view = text_format("%s/where=%s>%d", view.text, field_names[0], HIGH_USAGE);
    if (query->hosts)
        view = text_format("%s/hostname=%s", view.text, query_hosts(query, "", "", ",").text);
    return text_format(DB "/%s/from=%zu/to=%zu/cpu.csv", view.text, query->from, query->to);
}

static Answer parse(const Query *query, Slice reply)
{
    Answer answer = answer_from_csv(reply, query->fields);
    answer.tolerance = query->kind == QUERY_P99 ? 0.01 : 0;
    return answer;
}

static double stop(void)
{
    mount_finish(daemon_id);
    return file_tree_bytes(STORE);
}

const Database cellfs_database = {"cellfs", start, ingest, phrase, file_read, parse, stop};
