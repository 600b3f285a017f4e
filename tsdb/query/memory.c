/*
 * A pass's memory. Its rows and buckets keep to a share of what the budget has left, but its
 * members take some forty bytes each whatever the budget, and as much again while they are put in
 * order.
 */
#include "tsdb/query/pass.h"

#include <malloc.h>

enum { MEMBER_BYTES = sizeof(Member) + 3 * sizeof(uint32_t) };

static Budget *budget_of(const Pass *pass)
{
    return store_budget(pass->database->store);
}

static bool are_many(const Pass *pass, size_t members)
{
    return members * MEMBER_BYTES > MAX(budget_of(pass)->limit / 64, MIB);
}

static void charge(Pass *pass, size_t bytes)
{
    budget_charge(budget_of(pass), bytes);
    budget_refund(budget_of(pass), pass->charged);
    pass->charged = bytes;
}

void pass_choose_memory(Pass *pass)
{
    const Budget *budget = budget_of(pass);
    size_t share = MIN(budget->limit / 32, budget_left(budget) / 8);
    pass->memory = MIN(MAX(share, MAX(budget->limit / 256, 16 * KIB)), 64 * MIB);
}

/* Large arrays are mapped afresh, so what the heap has free, being no use, is given back. */
void pass_make_room_for(Pass *pass, size_t members)
{
    if (are_many(pass, members))
        malloc_trim(0);
    vector_reserve(&pass->members, members);
}

int pass_make_groups(Pass *pass)
{
    pthread_mutex_t *turn = &pass->database->tsdb->ranking;
    bool takes_turns = are_many(pass, pass->members.count);
    if (takes_turns)
        pthread_mutex_lock(turn);
    int result = groups_make(&pass->groups, &pass->members, pass->catalog, &pass->plan);
    if (takes_turns) {
        malloc_trim(0);
        pthread_mutex_unlock(turn);
    }
    return result;
}

void pass_account(Pass *pass)
{
    size_t each = MEMBER_BYTES + (pass->dormant_until ? sizeof(int64_t) : 0);
    charge(pass, pass->members.count * each + pass->feed.recent.len + pass->sorter.rows.capacity +
                     pass->sorter.order.capacity * sizeof(Keyed) +
                     pass->tally.buckets.count * sizeof(Bucket));
}

void pass_refund(Pass *pass)
{
    charge(pass, 0);
}
