/* What a crash or a bad medium does to a simulated disk. */
#include "tests/crash/sim_state.h"

enum { SECTOR = 64 }; /* small, like the files of the tests */

typedef enum Fate { FATE_KEPT, FATE_DROPPED, FATE_CUT, FATE_SECTORS, FATE_COUNT } Fate;

static bool byte_survives(Fate fate, size_t offset, size_t cut, uint64_t seed)
{
    if (fate == FATE_CUT)
        return offset < cut;
    return random_one_in(&(Random){seed + offset / SECTOR}, 2);
}

static Buffer torn_contents(const Inode *inode, Random *random)
{
    Slice live = buffer_slice(&inode->live);
    Slice durable = buffer_slice(&inode->durable);
    Fate fate = (Fate)random_below(random, FATE_COUNT);
    if (fate == FATE_DROPPED || slice_equal(live, durable))
        return buffer_of(durable);
    Buffer torn = buffer_of(live);
    if (fate == FATE_KEPT)
        return torn;

    size_t same = slice_shared(live, durable);
    size_t written = live.len;
    while (written > same && !live.data[written - 1])
        written--;
    size_t cut = same + random_below(random, written - same + 1);
    uint64_t seed = random_next(random);
    for (size_t i = same; i < written; i++) {
        if (!byte_survives(fate, i, cut, seed))
            torn.data[i] = i < durable.len ? durable.data[i] : '\0';
    }
    if (random_one_in(random, 2)) /* the new size may be lost too */
        torn.len = MAX(cut, MIN(durable.len, live.len));
    return torn;
}

static void copy_links(Links *to, const Links *from)
{
    for (size_t i = 0; i < from->count; i++)
        vector_push(to, from->items[i]);
}

SimDisk *sim_disk_after_power_cut(SimDisk *sim, Random *random)
{
    SimDisk *after = sim_disk_new();
    pthread_mutex_lock(&sim->lock);
    after->capacity = sim->capacity;
    copy_links(&after->live, &sim->durable);
    uint64_t kept_in_four = random_below(random, 5);
    for (size_t i = 0; i < sim->unsynced.count; i++) {
        if (random_below(random, 4) < kept_in_four)
            links_apply(&after->live, &sim->unsynced.items[i]);
    }
    for (size_t i = 0; i < after->live.count; i++) {
        Buffer contents = torn_contents(&sim->inodes.items[after->live.items[i].inode], random);
        vector_push(&after->inodes, (Inode){contents, buffer_of(buffer_slice(&contents)), 0});
        after->live.items[i].inode = i;
    }
    pthread_mutex_unlock(&sim->lock);
    copy_links(&after->durable, &after->live);
    return after;
}

SimDisk *sim_disk_after_kill(SimDisk *sim)
{
    SimDisk *after = sim_disk_new();
    pthread_mutex_lock(&sim->lock);
    after->capacity = sim->capacity;
    copy_links(&after->live, &sim->live);
    copy_links(&after->durable, &sim->durable);
    for (size_t i = 0; i < sim->unsynced.count; i++)
        vector_push(&after->unsynced, sim->unsynced.items[i]);
    for (size_t i = 0; i < sim->inodes.count; i++) {
        const Inode *inode = &sim->inodes.items[i];
        Inode copy = {0};
        if (inode->live.data)
            copy = (Inode){buffer_of(buffer_slice(&inode->live)),
                           buffer_of(buffer_slice(&inode->durable)), 0};
        vector_push(&after->inodes, copy);
    }
    pthread_mutex_unlock(&sim->lock);
    return after;
}

void sim_disk_flip_bit(SimDisk *sim, const char *name, uint64_t bit)
{
    const Link *link = links_find(&sim->live, name);
    if (!link)
        abort();
    Inode *inode = &sim->inodes.items[link->inode];
    inode->live.data[bit / 8] = (char)(inode->live.data[bit / 8] ^ 1 << bit % 8);
    buffer_assign(&inode->durable, buffer_slice(&inode->live));
}
