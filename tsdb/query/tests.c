/* where=: comparing values with an operand. */
#include "engine/base/error.h"
#include "tsdb/query/plan.h"

int test_check(const Test *test)
{
    const Where *where = test->where;
    if (test->type == TYPE_STRING)
        return 0;
    if (where->comparison == COMPARE_MATCH)
        return error_set(EINVAL, "where=: ~ matches strings, and %s is of type %s",
                         QUOTE(where->column), value_type_name(test->type));
    if (where->number_type == TYPE_NONE)
        return error_set(EINVAL, "where=: %s is of type %s, and cannot be compared with %s",
                         QUOTE(where->column), value_type_name(test->type), QUOTE(where->text));
    return 0;
}

/* Holds any 64-bit integer, and any double, exactly. */
static inline long double exact_number(ValueType type, Value value)
{
    if (type == TYPE_FLOAT)
        return value.real;
    return type == TYPE_INTEGER ? (long double)value.integer : (long double)value.bits;
}

static inline bool compare(Comparison comparison, long double value, long double operand)
{
    switch (comparison) {
    case COMPARE_EQUAL:
        return value == operand;
    case COMPARE_LESS:
        return value < operand;
    case COMPARE_LESS_EQUAL:
        return value <= operand;
    case COMPARE_GREATER:
        return value > operand;
    case COMPARE_GREATER_EQUAL:
        return value >= operand;
    default:
        return value != operand;
    }
}

int test_passes(const Test *test, Datum datum)
{
    const Where *where = test->where;
    if (datum.type == TYPE_NONE || (datum.type == TYPE_STRING) != (test->type == TYPE_STRING))
        return 0;
    if (datum.type != TYPE_STRING)
        return compare(where->comparison, exact_number(datum.type, datum.value),
                       exact_number(where->number_type, where->number));
    if (where->comparison == COMPARE_MATCH)
        return pattern_match(where->pattern, value_text(datum.value));
    return compare(where->comparison, slice_compare(value_text(datum.value), where->text), 0);
}

bool test_may_pass(const Test *test, const Digest *digest)
{
    long double operand = exact_number(test->where->number_type, test->where->number);
    long double least = exact_number(digest->type, digest_value(digest, digest->least));
    long double most = exact_number(digest->type, digest_value(digest, digest->most));
    Comparison comparison = test->where->comparison;
    if (comparison == COMPARE_EQUAL)
        return least <= operand && operand <= most;
    return compare(comparison, least, operand) || compare(comparison, most, operand);
}

int test_filter(const Test *test, Frame *frame, Arena *arena)
{
    const Track *track = frame_track(frame, test->field);
    if (!track) {
        frame->count = 0;
        return 0;
    }
    int64_t *times = ARENA_ARRAY(arena, int64_t, track->count);
    size_t count = 0;
    for (size_t i = 0; i < track->count; i++) {
        int passes = test_passes(test, (Datum){track->type, track->values[i]});
        if (passes < 0)
            return passes;
        times[count] = track->times[i];
        count += (size_t)passes;
    }
    *frame = frame_select(frame, (Times){times, count}, arena);
    return 0;
}
