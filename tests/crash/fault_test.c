/*
 * Fails the disk somewhere in a random workload. The operation that meets the
 * fault may or may not take effect; nothing before it may be lost, and nothing may read wrongly.
 */
#include "tests/crash/sim_disk.h"
#include "tests/unit/engine/workload.h"
#include "tests/unit/unit.h"

enum { TRIALS = 400, STEPS_MAX = 400 };

typedef struct Fault {
    SimWatcher watcher;
    SimOperation operation;
    uint64_t countdown;
    uint64_t lasts; /* for how many operations of any kind */
    bool struck;
} Fault;

static SimVerdict strike(SimWatcher *watcher, SimOperation operation, const char *name)
{
    (void)name;
    Fault *fault = CONTAINER_OF(watcher, Fault, watcher);
    fault->struck |= operation == fault->operation && !fault->countdown--;
    if (!fault->struck || !fault->lasts)
        return SIM_PROCEED;
    fault->lasts--;
    return SIM_FAIL;
}

static void expect_either(Store *store, uint64_t before, uint64_t after)
{
    uint64_t digest = 0;
    assert_ok(store_digest(store, &digest));
    assert_true(digest == before || digest == after);
}

static void expect_either_on(Workload *workload, SimDisk *sim, uint64_t before, uint64_t after)
{
    LsmOptions options = workload_options(workload, sim_disk_as_disk(sim));
    Store *store = NULL;
    assert_ok(lsm_open(&options, &store));
    expect_either(store, before, after);
    assert_ok(store_close(store));
    sim_disk_free(sim);
}

static bool run_trial(uint64_t seed)
{
    Random random = {seed};
    SimDisk *sim = sim_disk_new();
    Workload *workload = workload_new(seed, sim_disk_as_disk(sim));
    workload->atomic_only = true;
    assert_ok(workload_open(workload));
    Fault fault = {{strike}, (SimOperation)(seed % (SIM_SYNC_DIRECTORY + 1)), 0, 1, false};
    fault.countdown = random_below(&random, fault.operation == SIM_READ ? 200 : 30);
    fault.lasts = random_one_in(&random, 2) ? 1 : 1000;
    sim_disk_watch(sim, &fault.watcher);

    uint64_t before = 0;
    int result = 0;
    for (int step = 0; step < STEPS_MAX && !fault.struck; step++) {
        assert_ok(result);
        before = workload_model_digest(workload);
        result = workload_step(workload);
    }
    sim_disk_watch(sim, NULL);
    uint64_t after = workload_model_digest(workload);
    if (result >= 0)
        before = after;
    else
        assert_non_null(strstr(error_message(), "simulated failure"));

    expect_either_on(workload, sim_disk_after_kill(sim), before, after);
    if (workload->store)
        expect_either(workload->store, before, after);
    if (workload->store && store_sync(workload->store) == 0)
        expect_either_on(workload, sim_disk_after_power_cut(sim, &random), before, after);
    workload_free(workload);
    sim_disk_free(sim);
    return fault.struck;
}

static void a_disk_error_loses_nothing_acknowledged(void **state)
{
    (void)state;
    uint64_t struck = 0;
    for (uint64_t seed = 1; seed <= TRIALS * test_effort(); seed++)
        struck += run_trial(seed);
    assert_true(struck > TRIALS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_disk_error_loses_nothing_acknowledged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
