/*
 * Cuts the power before every change that a workload makes to the disk, and during the recovery
 * from some of those cuts. The store must always open, as it was after some operation no earlier
 * than the last that was synced. If only the process dies, no finished operation may be lost.
 */
#include "tests/crash/sim_disk.h"
#include "tests/unit/engine/workload.h"
#include "tests/unit/unit.h"

enum { CRASH_POINTS = 12000, STEPS = 250 };

/* What a store held when it was opened after a crash. */
typedef struct Outcome {
    uint64_t digest;
    size_t earliest; /* the least that it may have kept, as an index into the history */
    bool opened;
} Outcome;

/* A sync to leave out, to show that the harness would notice. */
typedef struct Sabotage {
    SimOperation operation;
    const char *suffix;
} Sabotage;

typedef struct Trial {
    Workload *workload;
    Random random;
    const Sabotage *sabotage;
    VECTOR(uint64_t) history; /* the model's digest after each step */
    size_t synced;
    VECTOR(Outcome) outcomes; /* of the step under way */
    size_t crash_points;
    size_t violations;
} Trial;

typedef struct Crasher {
    SimWatcher watcher;
    Trial *trial;
    SimDisk *sim;
} Crasher;

static bool is_sabotaged(const Trial *trial, SimOperation operation, const char *name)
{
    return trial->sabotage && operation == trial->sabotage->operation &&
           slice_ends_with(slice_of(name), slice_of(trial->sabotage->suffix));
}

/* Opens the store, and closes it too, which flushes what was replayed. */
static void recover_from(Trial *trial, SimDisk *sim, size_t earliest)
{
    LsmOptions options = workload_options(trial->workload, sim_disk_as_disk(sim));
    Outcome outcome = {.earliest = earliest};
    Store *store = NULL;
    if (lsm_open(&options, &store) == 0) {
        outcome.opened = store_digest(store, &outcome.digest) == 0;
        outcome.opened &= store_close(store) == 0;
    }
    if (!outcome.opened && !trial->sabotage)
        print_error("%s\n", error_message());
    vector_push(&trial->outcomes, outcome);
    trial->crash_points++;
    sim_disk_free(sim);
}

static SimVerdict cut_during_recovery(SimWatcher *watcher, SimOperation operation, const char *name)
{
    (void)name;
    Crasher *crasher = CONTAINER_OF(watcher, Crasher, watcher);
    Trial *trial = crasher->trial;
    if (operation != SIM_READ)
        recover_from(trial, sim_disk_after_power_cut(crasher->sim, &trial->random), trial->synced);
    return SIM_PROCEED;
}

static SimVerdict crash_before(SimWatcher *watcher, SimOperation operation, const char *name)
{
    Crasher *crasher = CONTAINER_OF(watcher, Crasher, watcher);
    Trial *trial = crasher->trial;
    if (operation == SIM_READ)
        return SIM_PROCEED;

    bool killed = random_one_in(&trial->random, 5);
    Crasher again = {{cut_during_recovery}, trial, NULL};
    again.sim = killed ? sim_disk_after_kill(crasher->sim)
                       : sim_disk_after_power_cut(crasher->sim, &trial->random);
    if (random_one_in(&trial->random, 40))
        sim_disk_watch(again.sim, &again.watcher);
    recover_from(trial, again.sim, killed ? trial->history.count - 1 : trial->synced);
    return is_sabotaged(trial, operation, name) ? SIM_PRETEND : SIM_PROCEED;
}

static void judge_outcomes(Trial *trial)
{
    vector_push(&trial->history, workload_model_digest(trial->workload));
    for (size_t i = 0; i < trial->outcomes.count; i++) {
        const Outcome *outcome = &trial->outcomes.items[i];
        bool allowed = false;
        for (size_t at = outcome->earliest; at < trial->history.count; at++)
            allowed |= outcome->opened && outcome->digest == trial->history.items[at];
        trial->violations += !allowed;
    }
    trial->outcomes.count = 0;
    if (trial->workload->durable)
        trial->synced = trial->history.count - 1;
}

/* Carries on from what a kill left, so that later crashes meet a log that was replayed. */
static void continue_after_kill(Crasher *crasher)
{
    Workload *workload = crasher->trial->workload;
    SimDisk *left = sim_disk_after_kill(crasher->sim);
    sim_disk_watch(crasher->sim, NULL);
    assert_ok(workload_close(workload));
    sim_disk_free(crasher->sim);
    crasher->sim = left;
    workload->disk = sim_disk_as_disk(left);
    sim_disk_watch(left, &crasher->watcher);
    assert_ok(workload_open(workload));
}

static void run_seed(Trial *trial, uint64_t seed)
{
    Crasher crasher = {{crash_before}, trial, sim_disk_new()};
    trial->workload = workload_new(seed, sim_disk_as_disk(crasher.sim));
    trial->workload->atomic_only = true;
    trial->history.count = trial->synced = 0;
    judge_outcomes(trial);

    sim_disk_watch(crasher.sim, &crasher.watcher);
    assert_ok(workload_open(trial->workload));
    for (int step = 0; step < STEPS && !trial->violations; step++) {
        if (random_one_in(&trial->random, 30))
            continue_after_kill(&crasher);
        assert_ok(workload_step(trial->workload));
        judge_outcomes(trial);
        if (trial->violations && !trial->sabotage)
            print_error("seed %d, step %d\n", (int)seed, step);
    }
    sim_disk_watch(crasher.sim, NULL);
    workload_free(trial->workload);
    sim_disk_free(crasher.sim);
}

static size_t count_violations(const Sabotage *sabotage, size_t crash_points)
{
    Trial trial = {.sabotage = sabotage};
    for (uint64_t seed = 1; trial.crash_points < crash_points && !trial.violations; seed++)
        run_seed(&trial, seed);
    print_message("%zu crash points\n", trial.crash_points);
    vector_free(&trial.history);
    vector_free(&trial.outcomes);
    return trial.violations;
}

static void every_crash_leaves_a_prefix_with_all_that_was_synced(void **state)
{
    (void)state;
    assert_int_equal(count_violations(NULL, CRASH_POINTS * test_effort()), 0);
}

static void a_removed_sync_is_caught(void **state)
{
    (void)state;
    static const Sabotage sabotages[] = {{SIM_SYNC_FILE, ".log"},
                                         {SIM_SYNC_FILE, ".sst"},
                                         {SIM_SYNC_FILE, "MANIFEST.tmp"},
                                         {SIM_SYNC_DIRECTORY, ""}};
    for (size_t i = 0; i < COUNT_OF(sabotages); i++)
        assert_true(count_violations(&sabotages[i], CRASH_POINTS) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_crash_leaves_a_prefix_with_all_that_was_synced),
        cmocka_unit_test(a_removed_sync_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
