/* Finding a series' first or last values in a range, without reading the rest of it. */
#include "tsdb/query/feed.h"
#include "tsdb/rollup/span.h"

typedef struct Seeker {
    Visitor visitor;
    const Plan *plan;
    const Member *member;
    bool any;
    bool wants_last;
    Sample *samples;
} Seeker;

Sample *samples_new(const Plan *plan)
{
    return NEW_ARRAY(Sample, plan->inputs.count);
}

void samples_free(const Plan *plan, Sample *samples)
{
    for (size_t i = 0; samples && i < plan->inputs.count; i++)
        buffer_free(&samples[i].text);
    free(samples);
}

static void offer(Seeker *seeker, uint32_t field, int64_t time, int64_t width, Value value)
{
    size_t input = seeker->plan->input_of[field];
    Sample *sample = &seeker->samples[input];
    if (sample->time != NO_START &&
        (seeker->wants_last ? time < sample->time : time > sample->time))
        return;
    if (seeker->plan->inputs.items[input].type == TYPE_STRING) {
        buffer_assign(&sample->text, value_text_stored(value));
        value.text = sample->text.data;
    }
    sample->time = time;
    sample->width = width;
    sample->value = value;
}

/* The series' mask says which fields there is no use looking for. */
static bool is_satisfied(const Seeker *seeker)
{
    size_t missing = 0;
    for (size_t i = 0; i < seeker->plan->inputs.count; i++) {
        bool found = seeker->samples[i].time != NO_START;
        if (found && seeker->any)
            return true;
        missing += !found &&
                   seeker->member->series->fields & field_mask(seeker->plan->inputs.items[i].field);
    }
    return !missing;
}

static int take_frames(Visitor *visitor, const Frame *points, const Frame *spans, int64_t width)
{
    Seeker *seeker = CONTAINER_OF(visitor, Seeker, visitor);
    for (size_t i = 0; i < points->count; i++) {
        const Track *track = &points->tracks[i];
        size_t position = seeker->wants_last ? track->count - 1 : 0;
        offer(seeker, track->field, track->times[position], width, track->values[position]);
    }
    for (size_t i = 0; i < spans->count; i++) {
        const Track *track = &spans->tracks[i];
        ValueType type = seeker->plan->inputs.items[seeker->plan->input_of[track->field]].type;
        Summary span;
        int result = span_read(track, seeker->wants_last ? track->count - 1 : 0, type, &span, NULL);
        if (result < 0)
            return result;
        if (seeker->wants_last)
            offer(seeker, track->field, span.last_time, width, span.last);
        else
            offer(seeker, track->field, span.first_time, width, span.first);
    }
    return !seeker->wants_last && is_satisfied(seeker);
}

static int take_digests(Visitor *visitor, const Chunk *chunk, const Digest *digests, size_t count,
                        int64_t width)
{
    Seeker *seeker = CONTAINER_OF(visitor, Seeker, visitor);
    for (const Digest *digest = digests; digest < digests + count; digest++)
        offer(seeker, digest->field, chunk->range.to - 1, width,
              digest_value(digest, digest->last));
    return 1;
}

static Seeker seeker_of(const Feed *feed, const Member *member, bool any, Sample *samples)
{
    for (size_t i = 0; i < feed->plan->inputs.count; i++)
        samples[i].time = NO_START;
    return (Seeker){{NULL, take_frames}, feed->plan, member, any, false, samples};
}

int feed_find_first(Feed *feed, const Member *member, TimeRange range, bool any, Sample *samples)
{
    Seeker seeker = seeker_of(feed, member, any, samples);
    return is_satisfied(&seeker) ? 0 : feed_read(feed, member, range, &seeker.visitor);
}

/* Reads forward over stretches that reach ever further back. The first is an hour from the top of
 * one, which in a dense series is one whole chunk, and answered by its digests. */
int feed_find_last(Feed *feed, const Member *member, TimeRange range, bool any, Sample *samples)
{
    Seeker seeker = seeker_of(feed, member, any, samples);
    seeker.visitor.digests = take_digests;
    seeker.wants_last = true;
    range.from = MAX(range.from, feed->bounds.from);
    int result = 0;
    for (int64_t reach = NANOS_PER_HOUR;
         result == 0 && !range_is_empty(range) && !is_satisfied(&seeker);
         reach = time_multiply(reach, 8)) {
        int64_t from = MAX(range.from, time_floor(MIN(range.to - 1, member->newest), reach));
        result = feed_read(feed, member, (TimeRange){from, range.to}, &seeker.visitor);
        range.to = from;
    }
    return result;
}
