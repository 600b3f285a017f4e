/* Generated files whose source is large, wrong about its size, or fails. */
#include "fs/files/generated.h"
#include "tests/unit/fs/tree_rig.h"
#include "tests/unit/unit.h"

enum { BLOCK = 256 << 10 };

/* Gives `len` bytes, each the number of its chunk, and then `ending`. */
typedef struct Counting {
    Source source;
    uint64_t len;
    int ending;
    _Atomic uint64_t given;
} Counting;

static int fill(Source *source, Buffer *out)
{
    Counting *self = CONTAINER_OF(source, Counting, source);
    if (self->given == self->len)
        return self->ending < 0 ? error_set(-self->ending, "the disk broke") : self->ending;
    size_t len = MIN(SOURCE_CHUNK, self->len - self->given);
    memset(buffer_reserve(out, len), (int)(self->given / SOURCE_CHUNK), len);
    out->len = len;
    self->given += len;
    return SOURCE_MORE;
}

static void leave_open(Source *source)
{
    (void)source;
}

static const SourceOps counting_ops = {fill, leave_open};

typedef struct Fixture {
    TreeRig rig;
    Counting counting;
    Handle *handle;
    char bytes[BLOCK];
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = NEW(Fixture);
    tree_rig_open(&fixture->rig);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    if (fixture->handle)
        fixture->handle->ops->close(fixture->handle);
    tree_rig_close(&fixture->rig);
    free(fixture);
    return 0;
}

static Handle *open_counting(Fixture *fixture, uint64_t len, uint64_t bound, int ending)
{
    Counting *counting = &fixture->counting;
    source_init(&counting->source, &counting_ops);
    counting->source.size_bound = bound;
    counting->len = len;
    counting->ending = ending;
    assert_ok(source_open_handle(fixture->rig.tree->root, &counting->source, &fixture->handle));
    return fixture->handle;
}

/* Reads in order from `*offset` to `end`, as a tool that stops there would. */
static int read_until(Fixture *fixture, uint64_t *offset, uint64_t end, bool paged)
{
    while (*offset < end) {
        ReadRequest request = {*offset, fixture->bytes, MIN(BLOCK, end - *offset), paged};
        ssize_t len = fixture->handle->ops->read(fixture->handle, &request);
        if (len <= 0)
            return (int)len;
        assert_int_equal((uint8_t)*fixture->bytes, (uint8_t)(*offset / SOURCE_CHUNK));
        *offset += (size_t)len;
    }
    return 0;
}

static void a_paused_reader_holds_little(void **state)
{
    Fixture *fixture = *state;
    Handle *handle = open_counting(fixture, GIB, GIB, SOURCE_END);
    assert_true(handle->is_stream);
    assert_int_equal(handle->ops->size(handle), GIB + 4096);
    uint64_t offset = 0;
    assert_ok(read_until(fixture, &offset, 32 * MIB, false));
    assert_in_range(fixture->counting.given, 32 * MIB, 34 * MIB);
    assert_in_range(fixture->rig.tree->buffered, 1, 4 * MIB);
    assert_refused(read_until(fixture, &(uint64_t){0}, 1, false), ESPIPE, "in order");
}

static void a_failure_is_never_taken_for_the_end(void **state)
{
    Fixture *fixture = *state;
    open_counting(fixture, 8 * MIB + 5, GIB, -EIO);
    uint64_t offset = 0;
    assert_refused(read_until(fixture, &offset, GIB, true), EIO, "the disk broke");
    assert_refused(read_until(fixture, &offset, GIB, false), EIO, "the disk broke");
}

static void only_a_reader_that_trusts_too_low_a_size_fails(void **state)
{
    Fixture *fixture = *state;
    Handle *handle = open_counting(fixture, 70 * MIB, UINT64_MAX, SOURCE_END);
    uint64_t size = handle->ops->size(handle);
    assert_in_range(size, MIB, 65 * MIB);
    uint64_t offset = 0;
    assert_refused(read_until(fixture, &offset, size, false), EOVERFLOW, "copy it with cat");
    assert_int_equal(read_until(fixture, &offset, size, true), -EINVAL);
    assert_ok(read_until(fixture, &offset, GIB, false));
    assert_int_equal(offset, 70 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_paused_reader_holds_little, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_failure_is_never_taken_for_the_end, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_a_reader_that_trusts_too_low_a_size_fails, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
