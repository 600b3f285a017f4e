/* The engine against the model, with flushes, compactions, splits and reopens between steps. */
#include "tests/crash/sim_disk.h"
#include "tests/unit/engine/random_scan.h"
#include "tests/unit/engine/workload.h"
#include "tests/unit/unit.h"

enum { SEEDS = 8, THREADED_SEEDS = 3, STEPS = 1500, SCANS_PER_STEP = 2 };

/* A scan that was opened some steps ago, and must still give what it would have then. */
typedef struct Paused {
    RandomScan made;
    Scanner *scanner;
    Buffer expected;
} Paused;

static void check_bound(Snapshot *snapshot, const Scan *scan)
{
    ScanBound bound;
    Scanner *scanner = NULL;
    assert_ok(snapshot_bound(snapshot, scan, &bound));
    assert_ok(snapshot_scan(snapshot, scan, &scanner));
    ScanBound actual = {0};
    bool seen[MODEL_FAMILIES][MODEL_QUALIFIERS] = {0};
    for (Cell cell; !scan->keys_only && scanner_next(scanner, &cell) > 0; actual.cells++) {
        actual.bytes += cell.row.len + cell.family.len + cell.qualifier.len + cell.value.len;
        seen[model_number(cell.family, model_family)]
            [model_number(cell.qualifier, model_qualifier)] = true;
    }
    scanner_close(scanner);
    assert_true(actual.cells <= bound.cells && actual.bytes <= bound.bytes);

    size_t columns = 0;
    assert_int_equal(snapshot_bound_columns(snapshot, scan, &columns), 1);
    for (size_t i = 0; i < (size_t)MODEL_FAMILIES * MODEL_QUALIFIERS; i++)
        assert_true(!seen[i / MODEL_QUALIFIERS][i % MODEL_QUALIFIERS] || columns--);
}

static void begin_scan(Workload *workload, Paused *paused)
{
    const Subject *subject = &workload->subjects[random_one_in(&workload->random, 4)];
    if (!subject_has_family(subject))
        return;
    random_scan_init(&paused->made, &workload->random, &subject->model, workload_now(workload));
    model_scan(&subject->model, &paused->made.scan, &paused->expected);
    Snapshot *snapshot = NULL;
    assert_ok(table_snapshot(subject->table, &snapshot));
    assert_ok(snapshot_scan(snapshot, &paused->made.scan, &paused->scanner));
    if (random_one_in(&workload->random, 8))
        check_bound(snapshot, &paused->made.scan);
    snapshot_release(snapshot);
}

static bool finish_scan(Paused *paused)
{
    if (!paused->scanner)
        return true;
    Buffer actual = {0};
    assert_ok(describe_scan(paused->scanner, paused->made.scan.keys_only, &actual));
    bool same = slice_equal(buffer_slice(&actual), buffer_slice(&paused->expected));
    random_scan_free(&paused->made);
    buffer_free(&paused->expected);
    buffer_free(&actual);
    paused->scanner = NULL;
    return same;
}

static bool whole_store_matches(Workload *workload)
{
    uint64_t digest = 0;
    assert_ok(store_digest(workload->store, &digest));
    return digest == workload_model_digest(workload);
}

static bool step_matches(Workload *workload, Paused *paused)
{
    assert_ok(workload_step(workload));
    bool same = !random_one_in(&workload->random, 16) || whole_store_matches(workload);
    /* Reading sorts the MemStores' tails, so long stretches go unread. */
    for (int i = 0; i < SCANS_PER_STEP && workload_now(workload) / SECOND % 3; i++) {
        Paused now = {0};
        begin_scan(workload, &now);
        same &= finish_scan(&now);
    }
    if (random_one_in(&workload->random, 40)) {
        same &= finish_scan(paused);
        begin_scan(workload, paused);
    }
    return same;
}

static void run_seed(uint64_t seed, bool threaded)
{
    SimDisk *sim = sim_disk_new();
    Workload *workload = workload_new(seed, sim_disk_as_disk(sim));
    Paused paused = {0};
    workload->threaded = threaded;
    assert_ok(workload_open(workload));
    for (int step = 0; step < STEPS; step++) {
        workload->has_reader = paused.scanner != NULL;
        bool same = step_matches(workload, &paused);
        if (step % 100 == 50 || step == STEPS - 1)
            same &= finish_scan(&paused);
        if (!same)
            fail_test("seed %d differs from the model at step %d", (int)seed, step);
    }
    assert_true(whole_store_matches(workload));
    workload_free(workload);
    sim_disk_free(sim);
}

static void engine_agrees_with_model(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS * test_effort(); seed++)
        run_seed(seed, false);
}

static void so_it_does_with_its_background_threads_running(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= THREADED_SEEDS * test_effort(); seed++)
        run_seed(seed, true);
}

static void model_names_ascend(void **state)
{
    (void)state;
    for (size_t i = 1; i < MODEL_FAMILIES; i++)
        assert_true(slice_compare(model_family(i - 1), model_family(i)) < 0);
    for (size_t i = 1; i < MODEL_QUALIFIERS; i++)
        assert_true(slice_compare(model_qualifier(i - 1), model_qualifier(i)) < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(model_names_ascend),
        cmocka_unit_test(engine_agrees_with_model),
        cmocka_unit_test(so_it_does_with_its_background_threads_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
