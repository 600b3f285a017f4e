/* A database's ctl. */
#include "fs/series/nodes.h"
#include "fs/series/series_view.h"

static int run_flush(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return database_flush(database_of(file));
}

static int run_compact(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return database_compact(database_of(file));
}

static int run_expire(Node *file, const Slice *words, size_t count)
{
    (void)words, (void)count;
    return database_expire(database_of(file));
}

static int run_delete(Node *file, const Slice *words, size_t count)
{
    SeriesView view;
    int result = series_view_parse(&view, file, words + 1, count - 1);
    view.spec.selector.measurement = view_decode(&view.view, words[0]);
    if (result >= 0)
        result = series_view_check_removal(&view);
    if (result >= 0)
        result = database_delete(database_of(file), &view.spec.selector);
    series_view_free(&view);
    return result;
}

static int run_drop(Node *file, const Slice *words, size_t count)
{
    return count ? run_delete(file, words, count) : database_directory_drop(file);
}

/* Alone, "drop tier" is about a measurement of that name. */
static int run_drop_tier(Node *file, const Slice *words, size_t count)
{
    return count ? database_drop_tier(database_of(file), words[0])
                 : run_delete(file, &SLICE("tier"), 1);
}

static const Command commands[] = {
    {"flush", "", "put the newest points into compressed chunks", 0, 0, run_flush},
    {"compact", "", "flush, join short chunks, and free what was deleted", 0, 0, run_compact},
    {"expire", "", "free what has outlived its retention now, without the hour's grace", 0, 0,
     run_expire},
    {"delete", "M OPTION...", "remove points from every tier, by tags, from=, to= and fields=", 1,
     ANY_NUMBER, run_delete},
    {"drop", "[M]", "remove a measurement, or with no name the whole database", 0, 1, run_drop},
    {"drop tier", "TIER", "remove a tier", 0, 1, run_drop_tier},
    {0},
};

const ControlFile database_control_file = CONTROL_FILE(commands);
