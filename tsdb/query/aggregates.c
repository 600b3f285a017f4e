#include "tsdb/query/aggregates.h"

#include "engine/base/error.h"

enum { WHOLE = 1000000 };

static Datum float_datum(double real)
{
    return (Datum){TYPE_FLOAT, {.real = real}};
}

static Datum datum_of_sum(const Sum *sum, ValueType type)
{
    Datum datum;
    datum.type = sum_value(sum, type, &datum.value);
    return datum;
}

static Datum compute_count(const Bucket *bucket)
{
    return (Datum){TYPE_INTEGER, {.bits = bucket->summary.count}};
}

static Datum compute_sum(const Bucket *bucket)
{
    return datum_of_sum(&bucket->summary.sum, bucket->type);
}

static Datum compute_mean(const Bucket *bucket)
{
    return float_datum(sum_mean(&bucket->summary.sum, bucket->type, bucket->summary.count));
}

static Datum compute_min(const Bucket *bucket)
{
    return (Datum){bucket->type, bucket->summary.least};
}

static Datum compute_max(const Bucket *bucket)
{
    return (Datum){bucket->type, bucket->summary.most};
}

static Datum compute_first(const Bucket *bucket)
{
    return (Datum){bucket->type, bucket->summary.first};
}

static Datum compute_last(const Bucket *bucket)
{
    return (Datum){bucket->type, bucket->summary.last};
}

/* Of a sample, so one value has none. */
static Datum compute_stddev(const Bucket *bucket)
{
    if (bucket->summary.count < 2)
        return (Datum){TYPE_NONE, {0}};
    return float_datum(sqrt(bucket->summary.squares / (double)(bucket->summary.count - 1)));
}

static Datum compute_increase(const Bucket *bucket)
{
    return datum_of_sum(&bucket->increase, bucket->type);
}

static Datum compute_rate(const Bucket *bucket)
{
    return bucket->has_rate ? float_datum(bucket->rate) : (Datum){TYPE_NONE, {0}};
}

static const AggregateKind KINDS[] = {
    {"count", 0, RESULT_COUNT, compute_count},
    {"sum", NEED_SUM, RESULT_SUM, compute_sum},
    {"mean", NEED_SUM, RESULT_FLOAT, compute_mean},
    {"min", NEED_EXTREMES, RESULT_AS_FIELD, compute_min},
    {"max", NEED_EXTREMES, RESULT_AS_FIELD, compute_max},
    {"first", NEED_FIRST, RESULT_AS_FIELD, compute_first},
    {"last", NEED_LAST, RESULT_AS_FIELD, compute_last},
    {"stddev", NEED_SPREAD, RESULT_FLOAT, compute_stddev},
    {"increase", NEED_RESETS, RESULT_SUM, compute_increase},
    {"rate", NEED_RESETS, RESULT_FLOAT, compute_rate},
};

static const AggregateKind PERCENTILE = {"pNN", NEED_RANKS | NEED_EXTREMES, RESULT_AS_FIELD, NULL};

/* From "p0" to "p100", with up to four decimals. */
static bool parse_percentile(Slice name, uint32_t *percentile)
{
    if (!slice_starts_with(name, SLICE("p")))
        return false;
    Slice decimals = slice_skip(name, 1);
    Slice whole;
    bool has_point = slice_cut(&decimals, '.', &whole);
    if (!whole.len || whole.len > 3 || decimals.len > 4 || (has_point && !decimals.len))
        return false;
    *percentile = 0;
    for (size_t i = 0; i < whole.len + 4; i++) {
        size_t decimal = i - whole.len;
        char digit = i < whole.len            ? whole.data[i]
                     : decimal < decimals.len ? decimals.data[decimal]
                                              : '0';
        if (!g_ascii_isdigit(digit))
            return false;
        *percentile = *percentile * 10 + (uint32_t)(digit - '0');
    }
    return *percentile <= WHOLE;
}

int aggregate_parse(Slice name, Aggregate *aggregate)
{
    *aggregate = (Aggregate){0};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (slice_is(name, KINDS[i].name))
            aggregate->kind = &KINDS[i];
    if (parse_percentile(name, &aggregate->percentile))
        aggregate->kind = &PERCENTILE;
    if (aggregate->kind) {
        memcpy(aggregate->name, name.data, MIN(name.len, sizeof aggregate->name - 1));
        return 0;
    }
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        buffer_printf(&names, "%s, ", KINDS[i].name);
    error_describe("%s is no aggregate; they are %sand percentiles such as p99 or p99.9",
                   QUOTE(name), buffer_text(&names));
    buffer_free(&names);
    return -EINVAL;
}

bool aggregate_applies(const Aggregate *aggregate, ValueType field_type)
{
    return field_type != TYPE_STRING || !(aggregate->kind->needs & ~NEEDS_OF_STRINGS);
}

ValueType aggregate_type(const Aggregate *aggregate, ValueType field_type)
{
    switch (aggregate->kind->result) {
    case RESULT_COUNT:
        return TYPE_INTEGER;
    case RESULT_FLOAT:
        return TYPE_FLOAT;
    case RESULT_SUM:
        return field_type == TYPE_BOOLEAN ? TYPE_INTEGER : field_type;
    default:
        return field_type;
    }
}

/* Nearest-rank. The extremes are known exactly, and no estimate is allowed outside them. */
static int compute_percentile(uint32_t percentile, Bucket *bucket, RankSpill *spill, Value *value)
{
    const Summary *summary = &bucket->summary;
    uint64_t rank =
        (uint64_t)(((unsigned __int128)summary->count * percentile + WHOLE - 1) / WHOLE);
    *value = rank <= 1 ? summary->least : summary->most;
    if (rank <= 1 || rank == summary->count)
        return 0;
    int result = distribution_select(&bucket->distribution, bucket->type, rank - 1, spill, value);
    if (value_less(bucket->type, *value, summary->least))
        *value = summary->least;
    if (value_less(bucket->type, summary->most, *value))
        *value = summary->most;
    return result;
}

int aggregate_compute(const Aggregate *aggregate, Bucket *bucket, RankSpill *spill, Datum *result)
{
    if (!aggregate->kind->compute) {
        result->type = bucket->type;
        return compute_percentile(aggregate->percentile, bucket, spill, &result->value);
    }
    *result = aggregate->kind->compute(bucket);
    return 0;
}
