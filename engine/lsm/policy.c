#include "engine/lsm/policy.h"

#include "engine/lsm/sorted/sieve.h"

enum {
    TIER_RUNS = 6,
    TIER_RUNS_LOADING = 16,
    TIER_SPREAD = 2, /* a run belongs with newer ones unless it is this many times their largest */
    CROWDED_RUNS = 10, /* a stack this much deeper than a tier is compacted, whatever its sizes */
};

/* What a stack holds, in entries. */
typedef struct Census {
    double cells;
    double tombstones;
    double expired;
    bool shares_files;  /* which may hold rows that nothing uses any more */
    size_t first_light; /* the oldest run with a lightly compressed file, or the count */
} Census;

static Census take_census(const Stack *stack, const FamilyOptions *options, int64_t now)
{
    /* What min_versions spares would be counted again after every compaction. */
    int64_t cutoff = options->min_versions ? 0 : expiry_cutoff(options, now);
    Census census = {.first_light = stack->count};
    for (size_t run = 0; run < stack->count; run++) {
        for (size_t i = 0; i < stack->items[run]->parts.count; i++) {
            const Part *part = &stack->items[run]->parts.items[i];
            const SstableFacts *facts = &part->sstable->facts;
            double share = (double)part->disk / (double)facts->extent.disk;
            double cells = share * (double)facts->extent.cells;
            census.cells += cells;
            census.shares_files |= !part_is_whole(part);
            if (facts->compression == COMPRESSION_LIGHT)
                census.first_light = MIN(census.first_light, run);
            census.tombstones += share * (double)facts->tombstones;
            if (facts->oldest < cutoff) { /* taking the times to be spread evenly */
                double span = (double)facts->newest - (double)facts->oldest + 1;
                census.expired += cells * MIN(1, ((double)cutoff - (double)facts->oldest) / span);
            }
        }
    }
    return census;
}

/* The newest group of at least `wanted` adjacent runs of about one size. */
static Selection find_tier(const Stack *stack, size_t wanted)
{
    for (size_t end = stack->count; end > 0;) {
        size_t first = end - 1;
        uint64_t largest = stack->items[first]->disk;
        for (; first > 0 && stack->items[first - 1]->disk <= TIER_SPREAD * largest; first--)
            largest = MAX(largest, stack->items[first - 1]->disk);
        if (end - first >= wanted)
            return (Selection){first, end - first, false};
        end = first;
    }
    return (Selection){0};
}

/* The runs from `last_first` on, and all before but for old ones that each outweigh the rest. */
static Selection find_recent(const Stack *stack, size_t last_first)
{
    uint64_t newer = 0;
    for (size_t i = 0; i < stack->count; i++)
        newer += stack->items[i]->disk;
    size_t first = 0;
    for (; first < last_first; first++) {
        newer -= stack->items[first]->disk;
        if (stack->items[first]->disk <= TIER_SPREAD * newer)
            break;
    }
    return (Selection){first, stack->count - first, false};
}

Selection policy_select(const Stack *stack, const FamilyOptions *options, int64_t now, Urge urge)
{
    Census census = take_census(stack, options, now);
    double dead = 2 * census.tombstones + census.expired; /* each tombstone hides a cell or more */
    bool may_shrink = dead > 0 || census.shares_files;
    if (urge == URGE_MAJOR || (urge == URGE_SPACE && may_shrink) || dead > census.cells / 2)
        return (Selection){0, stack->count, true};
    if (urge == URGE_MINOR && stack->count >= 2)
        return find_recent(stack, MIN(census.first_light, stack->count - 2));
    if (urge != URGE_LOADING && census.first_light < stack->count)
        return find_recent(stack, census.first_light);

    size_t runs = urge == URGE_LOADING ? TIER_RUNS_LOADING : TIER_RUNS;
    Selection tier = find_tier(stack, runs);
    if (!tier.count && stack->count >= runs + CROWDED_RUNS)
        return (Selection){stack->count - runs, runs, false};
    return tier;
}

bool policy_part_is_clean(const Part *part, const FamilyOptions *options, int64_t now)
{
    const SstableFacts *facts = &part->sstable->facts;
    return part_is_whole(part) && !facts->tombstones && facts->most_versions <= options->versions &&
           facts->oldest >= expiry_cutoff(options, now) &&
           facts->compression == options->compression;
}
