/* Writers, readers, a follower and upkeep at once. Each point is seen exactly once by every query
 * that opens after it was written, wherever it is being moved at the time. */
#include "tests/unit/tsdb/rig.h"

#include <pthread.h>
#include <semaphore.h>

enum {
    WRITERS = 2,
    COMMITS = 150,
    POINTS_A_COMMIT = 200,
    POINTS = WRITERS * COMMITS * POINTS_A_COMMIT
};

typedef struct Shared {
    Rig *rig;
    atomic_int next_writer;
    atomic_int writers_left;
    atomic_int_fast64_t begun; /* points */
    atomic_int_fast64_t written;
    atomic_bool failed;
    Waker waker;
    sem_t woken;
} Shared;

static void expect(Shared *shared, bool condition, const char *what)
{
    if (!condition && !atomic_exchange(&shared->failed, true))
        print_error("%s; the last error was: %s\n", what, error_message());
}

static void *write_points(void *argument)
{
    Shared *shared = argument;
    int writer = shared->next_writer++;
    Rig own = {0};
    expect(shared, ingest_open(shared->rig->database, SLICE_EMPTY, &own.ingest) == 0, "opening");
    for (int commit = 0; own.ingest && commit < COMMITS; commit++) {
        shared->begun += POINTS_A_COMMIT;
        for (int i = 0; i < POINTS_A_COMMIT; i++) {
            char host[] = {(char)('a' + writer), (char)('a' + i % (1 + commit / 8)), 0};
            int64_t time = RIG_START + SECONDS(commit * POINTS_A_COMMIT + i);
            expect(shared, rig_add(&own, host, time, 1) == 0, "adding");
        }
        expect(shared, ingest_commit(own.ingest) == 0, "committing");
        shared->written += POINTS_A_COMMIT;
    }
    ingest_close(own.ingest);
    shared->writers_left--;
    return NULL;
}

static int64_t count_points(Shared *shared, const char *tier)
{
    QuerySpec spec = rig_spec(tier, "count");
    Query *query = NULL;
    int64_t count = 0;
    int result = query_open(shared->rig->database, &spec, &query);
    for (Row row; result >= 0 && (result = query_next(query, &row)) == QUERY_ROW;)
        count += row.values[0].integer;
    query_close(query);
    expect(shared, result >= 0, "reading");
    return count;
}

static void *read_points(void *argument)
{
    Shared *shared = argument;
    for (int round = 0; shared->writers_left; round++) {
        int64_t before = shared->written;
        int64_t count = count_points(shared, round % 2 ? "1m" : "1h");
        expect(shared, count >= before && count <= shared->begun, "a count is out of range");
    }
    return NULL;
}

/* Frees raw points that are older than any still to be written. */
static void *remove_raw(void *argument)
{
    Shared *shared = argument;
    Database *database = shared->rig->database;
    while (shared->writers_left) {
        int64_t slowest = shared->written - 1 - (int64_t)COMMITS * POINTS_A_COMMIT;
        Selector old = {MEASUREMENT, .range = {NO_START, RIG_START + SECONDS(slowest)}};
        expect(shared, database_remove(database, SLICE("raw"), &old) == 0, "removing");
        expect(shared, database_compact(database) == 0, "compacting");
    }
    return NULL;
}

static void wake(Waker *waker)
{
    sem_post(&CONTAINER_OF(waker, Shared, waker)->woken);
}

static void nothing_is_lost_or_seen_twice(void **state)
{
    Shared shared = {
        .rig = *state, .writers_left = WRITERS, .begun = 1, .written = 1, .waker = {wake}};
    sem_init(&shared.woken, 0, 0);
    shared.rig->threaded = true;
    shared.rig->memory = 2 * MIB;
    rig_reopen(shared.rig, false);
    assert_ok(rig_add(shared.rig, "first", RIG_START + DAYS(1), 1));
    rig_commit(shared.rig);
    QuerySpec spec = rig_spec("raw", "");
    spec.follow = &shared.waker;
    Query *follower;
    assert_ok(query_open(shared.rig->database, &spec, &follower));

    void *(*const jobs[])(void *) = {write_points, write_points, read_points, remove_raw};
    pthread_t threads[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, jobs[i], &shared), 0);
    int followed = 0;
    while (followed <= POINTS && !shared.failed) {
        Row row;
        int progress = query_next(follower, &row);
        expect(&shared, progress > 0, "following");
        followed += progress == QUERY_ROW;
        if (progress == QUERY_IDLE)
            sem_wait(&shared.woken);
    }
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        pthread_join(threads[i], NULL);
    query_close(follower);
    assert_false(shared.failed);
    assert_int_equal(count_points(&shared, "1h"), POINTS + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {rig_test(nothing_is_lost_or_seen_twice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
