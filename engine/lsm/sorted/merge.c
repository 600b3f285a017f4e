#include "engine/lsm/sorted/merge.h"

static inline void load_head(Contender *contender)
{
    Slice row = contender->cursor->entry.row;
    contender->head[0] = key_head(row);
    contender->head[1] = row.len > 8 ? key_head(slice_skip(row, 8)) : 0;
}

static inline bool heads_equal(const Contender *a, const Contender *b)
{
    return a->head[0] == b->head[0] && a->head[1] == b->head[1];
}

static inline bool beats(const Contender *a, const Contender *b)
{
    if (a->head[0] != b->head[0])
        return a->head[0] < b->head[0];
    if (a->head[1] != b->head[1])
        return a->head[1] < b->head[1];
    int order = entry_compare(&a->cursor->entry, &b->cursor->entry);
    return order ? order < 0 : a->age < b->age;
}

static inline void declare_winner(Merge *merge, uint32_t winner)
{
    merge->tree.items[0] = winner;
    merge->runner_up = NULL;
    merge->row_is_sole = merge->contenders.count == 1;
    merge->winner = merge->contenders.items[winner].cursor;
    merge->entry = &merge->winner->entry;
    merge->age = merge->contenders.items[winner].age;
}

/* Contender i is leaf `count + i`. The winners are worked out in the tree's second half. */
static void hold_tournament(Merge *merge)
{
    size_t count = merge->contenders.count;
    merge->entry = NULL;
    if (!count)
        return;
    vector_reserve(&merge->tree, 3 * count);
    Contender *contenders = merge->contenders.items;
    uint32_t *winners = merge->tree.items + count;
    for (uint32_t i = 0; i < count; i++) {
        load_head(&contenders[i]);
        winners[count + i] = i;
    }
    for (size_t node = count - 1; node > 0; node--) {
        uint32_t left = winners[2 * node];
        uint32_t right = winners[2 * node + 1];
        bool left_wins = beats(&contenders[left], &contenders[right]);
        winners[node] = left_wins ? left : right;
        merge->tree.items[node] = left_wins ? right : left;
    }
    declare_winner(merge, winners[1]);
}

void merge_add(Merge *merge, Cursor *cursor)
{
    vector_push(&merge->sources, cursor);
}

int merge_seek(Merge *merge, const Target *target)
{
    merge->contenders.count = 0;
    for (size_t age = 0; age < merge->sources.count; age++) {
        Cursor *cursor = merge->sources.items[age];
        int result = cursor->ops->seek(cursor, target);
        if (result < 0)
            return result;
        if (result)
            vector_push(&merge->contenders, (Contender){.cursor = cursor, .age = age});
    }
    hold_tournament(merge);
    return 0;
}

int merge_skip(Merge *merge, const Target *target)
{
    size_t kept = 0;
    for (size_t i = 0; i < merge->contenders.count; i++) {
        Cursor *cursor = merge->contenders.items[i].cursor;
        int result = 1;
        if (target_is_after(target, cursor->entry.row, cursor->entry.qualifier))
            result = cursor->ops->seek(cursor, target);
        if (result < 0)
            return result;
        if (result)
            merge->contenders.items[kept++] = merge->contenders.items[i];
    }
    merge->contenders.count = kept;
    hold_tournament(merge);
    return 0;
}

/* The second best is one of those that the winner beat on its way up. */
static const Contender *find_runner_up(const Merge *merge, uint32_t winner)
{
    const Contender *best = NULL;
    for (size_t node = (merge->contenders.count + winner) / 2; node > 0; node /= 2) {
        const Contender *loser = &merge->contenders.items[merge->tree.items[node]];
        if (!best || beats(loser, best))
            best = loser;
    }
    return best;
}

int merge_replay(Merge *merge, int result)
{
    uint32_t *tree = merge->tree.items;
    Contender *contenders = merge->contenders.items;
    uint32_t winner = tree[0];
    if (result <= 0) {
        vector_remove(&merge->contenders, winner);
        hold_tournament(merge);
        return result;
    }

    Contender *moved = &contenders[winner];
    Contender before = *moved;
    load_head(moved);
    /* Within a row, or where keys ascend, one source wins again and again. One match shows that. */
    if (!merge->runner_up && (heads_equal(&before, moved) || merge->won_again))
        merge->runner_up = find_runner_up(merge, winner);
    if (merge->runner_up && beats(moved, merge->runner_up)) {
        merge->row_is_sole = !heads_equal(moved, merge->runner_up);
        return 0;
    }

    for (size_t node = (merge->contenders.count + winner) / 2; node > 0; node /= 2) {
        /* Who wins cannot be predicted, so the swap is done without a branch. */
        uint32_t rival = tree[node];
        uint32_t swap =
            (rival ^ winner) & -(uint32_t)beats(&contenders[rival], &contenders[winner]);
        tree[node] = rival ^ swap;
        winner ^= swap;
    }
    merge->won_again = winner == tree[0];
    declare_winner(merge, winner);
    return 0;
}

int merge_step_back(Merge *merge, Slice stop, Buffer *key)
{
    int result = 0;
    for (size_t i = 0; result >= 0 && i < merge->sources.count; i++)
        result = merge->sources.items[i]->ops->step_back(merge->sources.items[i], stop, key);
    return result;
}

int merge_screen(Merge *merge, Screen *screen)
{
    int result = 0;
    for (size_t i = 0; result >= 0 && i < merge->sources.count; i++)
        result = merge->sources.items[i]->ops->screen(merge->sources.items[i], screen);
    return result;
}

void merge_free(Merge *merge)
{
    for (size_t i = 0; i < merge->sources.count; i++)
        merge->sources.items[i]->ops->close(merge->sources.items[i]);
    vector_free(&merge->sources);
    vector_free(&merge->contenders);
    vector_free(&merge->tree);
}
