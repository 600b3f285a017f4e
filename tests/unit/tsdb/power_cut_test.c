/*
 * Cuts the power before every change that ingest, flushing, joining, rolling up and expiry make to
 * the disk. The database must open as it was after some write no earlier than the last that was
 * synced, in every tier, and must stay so when it finishes the work that was cut short.
 */
#include "engine/base/hash.h"
#include "tests/unit/random.h"
#include "tests/unit/tsdb/rig.h"

enum { MEMORY = 256 << 10, WRITES = 40 };

#define RAW_RETENTION HOURS(2)

typedef struct Crash {
    SimDisk *disk;
    size_t earliest; /* the least that it may have kept, as an index into the history */
} Crash;

typedef struct Trial {
    SimWatcher watcher;
    Rig rig;
    Random random;
    VECTOR(uint64_t) history; /* the rollups' digest after each write */
    size_t synced;
    VECTOR(Crash) crashes; /* of the step under way */
    size_t crash_points;
} Trial;

/* Expiry changes what raw shows, but must not change these. */
static uint64_t digest_rollups(Rig *rig)
{
    QuerySpec spec = rig_spec("1m", "count,sum,min,max,first,last,increase");
    uint64_t digest = hash_bytes(slice_of(rig_read(rig, &spec)));
    spec.tier = SLICE("1h");
    digest = hash_seeded(slice_of(rig_read(rig, &spec)), digest);
    spec = rig_spec("last", "");
    return hash_seeded(slice_of(rig_read(rig, &spec)), digest);
}

static void check_raw_agrees(Rig *rig)
{
    QuerySpec spec = rig_spec("raw", "count,sum,last");
    spec.every = (Period){PERIOD_NANOSECONDS, MINUTES(1), NULL};
    spec.selector.range.from =
        time_ceil(rig->clock.wall * NANOS_PER_MICRO - RAW_RETENTION, MINUTES(1));
    uint64_t raw = hash_bytes(slice_of(rig_read(rig, &spec)));
    spec.tier = SLICE("1m");
    assert_int_equal(raw, hash_bytes(slice_of(rig_read(rig, &spec))));
}

static SimVerdict cut_before(SimWatcher *watcher, SimOperation operation, const char *name)
{
    (void)name;
    Trial *trial = CONTAINER_OF(watcher, Trial, watcher);
    if (operation == SIM_READ)
        return SIM_PROCEED;
    vector_push(&trial->crashes,
                (Crash){sim_disk_after_power_cut(trial->rig.sim, &trial->random), trial->synced});
    vector_push(&trial->crashes,
                (Crash){sim_disk_after_kill(trial->rig.sim), trial->history.count - 1});
    return SIM_PROCEED;
}

static void check_crash(Trial *trial, Crash crash)
{
    Rig rig;
    rig_start(&rig, crash.disk, MEMORY, rig_now(&trial->rig));
    uint64_t digest = digest_rollups(&rig);
    size_t kept = crash.earliest;
    while (kept < trial->history.count && trial->history.items[kept] != digest)
        kept++;
    if (kept == trial->history.count)
        fail_test("crash %zu left no state from write %zu on", trial->crash_points, crash.earliest);
    check_raw_agrees(&rig);
    assert_ok(database_expire(rig.database));
    assert_int_equal(digest_rollups(&rig), digest);
    rig_stop(&rig);
    trial->crash_points++;
}

static void check_crashes(Trial *trial)
{
    while (trial->crashes.count)
        check_crash(trial, trial->crashes.items[--trial->crashes.count]);
}

/* Dense enough for spans, sometimes late or overwriting, and sometimes of a new series. */
static void write_points(Trial *trial)
{
    Rig *rig = &trial->rig;
    Random *random = &trial->random;
    char host[] = {(char)('a' + random_below(random, 1 + trial->history.count / 8)), 0};
    int64_t start =
        time_floor(rig_now(rig) - (int64_t)random_below(
                                      random, random_one_in(random, 4) ? HOURS(9) : MINUTES(20)),
                   MINUTES(5));
    for (int64_t i = (int64_t)random_below(random, 400); i >= 0; i--) {
        int result = rig_add(rig, host, start + SECONDS(i),
                             5000 + (double)random_below(random, 10000) / 100);
        assert_ok(result == -EPERM ? 0 : result);
    }
    rig_commit(rig);
    sim_disk_watch(rig->sim, NULL);
    Rig copy;
    rig_start(&copy, sim_disk_after_kill(rig->sim), MEMORY, rig_now(rig));
    vector_push(&trial->history, digest_rollups(&copy));
    rig_stop(&copy);
    sim_disk_watch(rig->sim, &trial->watcher);
}

static size_t run_trial(uint64_t seed)
{
    Trial trial = {.watcher = {cut_before}, .random = {seed}};
    Rig *rig = &trial.rig;
    rig_start(rig, sim_disk_new(), MEMORY, RIG_START + DAYS(3) - HOURS(4)); /* a partition ends */
    rig_set_retention(rig, "raw", RAW_RETENTION);
    assert_ok(store_sync(rig->store));
    vector_push(&trial.history, digest_rollups(rig));
    sim_disk_watch(rig->sim, &trial.watcher);
    for (size_t i = 0; i < WRITES; i++) {
        write_points(&trial);
        check_crashes(&trial);
        rig_advance(rig, (int64_t)random_below(&trial.random, MINUTES(50)));
        if (random_one_in(&trial.random, 8))
            assert_ok(database_expire(rig->database));
        else if (random_one_in(&trial.random, 2))
            rig_settle(rig);
        if (random_one_in(&trial.random, 4)) {
            assert_ok(store_sync(rig->store));
            trial.synced = trial.history.count - 1;
        }
        check_crashes(&trial);
    }
    sim_disk_watch(rig->sim, NULL);
    assert_int_equal(digest_rollups(rig), trial.history.items[trial.history.count - 1]);
    rig_stop(rig);
    vector_free(&trial.history);
    vector_free(&trial.crashes);
    return trial.crash_points;
}

static void rollups_are_right_after_any_crash(void **state)
{
    (void)state;
    size_t crash_points = 0;
    for (uint64_t seed = 1; crash_points < 2000 * test_effort(); seed++)
        crash_points += run_trial(seed);
    print_message("%zu crash points\n", crash_points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rollups_are_right_after_any_crash)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
