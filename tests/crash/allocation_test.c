/*
 * Fails one allocation in a child that runs a random workload on a real directory. The child must
 * leave with its status for that, and the store must hold every operation that it had finished.
 *
 * This program is linked with --wrap for the allocator's functions.
 */
#include "tests/unit/engine/fixture.h"
#include "tests/unit/engine/workload.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

enum { TRIALS = 40 };

static uint64_t allocations_left = UINT64_MAX;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *memory, size_t count, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_reallocarray(void *memory, size_t count, size_t size);

void *__wrap_malloc(size_t size)
{
    return allocations_left-- ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocations_left-- ? __real_calloc(count, size) : NULL;
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size)
{
    return allocations_left-- ? __real_reallocarray(memory, count, size) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

static _Noreturn void run_until_refused(uint64_t seed, Disk *disk, uint64_t *finished)
{
    Workload *workload = workload_new(seed, disk);
    workload->atomic_only = true;
    allocations_left = random_below(&(Random){seed}, 4000);
    for (int result = workload_open(workload); result >= 0; ++*finished)
        result = workload_step(workload);
    _exit(EXIT_FAILURE);
}

/* The same seed takes the same steps, so a second run tells what the first had done. */
static void expect_steps(uint64_t seed, Disk *disk, uint64_t finished)
{
    SimDisk *sim = sim_disk_new();
    Workload *workload = workload_new(seed, sim_disk_as_disk(sim));
    workload->atomic_only = true;
    assert_ok(workload_open(workload));
    for (uint64_t step = 0; step < finished; step++)
        assert_ok(workload_step(workload));

    LsmOptions options = workload_options(workload, disk);
    Store *store = NULL;
    uint64_t digest = 0;
    assert_ok(lsm_open(&options, &store));
    assert_ok(store_digest(store, &digest));
    assert_ok(store_close(store));
    if (digest != workload_model_digest(workload))
        assert_ok(workload_step(workload));
    assert_true(digest == workload_model_digest(workload));
    workload_free(workload);
    sim_disk_free(sim);
}

static void a_failed_allocation_ends_the_process_and_loses_nothing(void **state)
{
    (void)state;
    uint64_t *finished =
        mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (uint64_t seed = 1; seed <= TRIALS * test_effort(); seed++) {
        Scratch scratch = scratch_make();
        *finished = 0;
        pid_t child = fork();
        if (child == 0)
            run_until_refused(seed, scratch.disk, finished);
        int status = 0;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFEXITED(status) && WEXITSTATUS(status) == EX_OSERR);
        expect_steps(seed, scratch.disk, *finished);
        scratch_remove(&scratch);
    }
    munmap(finished, sizeof *finished);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_ends_the_process_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
