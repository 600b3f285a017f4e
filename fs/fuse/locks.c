#include "fs/fuse/locks.h"

static bool same_file(const FileLock *a, const FileLock *b)
{
    return a->ino == b->ino && a->is_flock == b->is_flock;
}

static const FileLock *find_conflict(const LockTable *table, const FileLock *wanted)
{
    for (size_t i = 0; i < table->held.count; i++) {
        const FileLock *held = &table->held.items[i];
        if (same_file(held, wanted) && held->owner != wanted->owner &&
            (held->type == F_WRLCK || wanted->type == F_WRLCK))
            return held;
    }
    return NULL;
}

static void remove_lock(LockTable *table, size_t index)
{
    table->held.items[index] = table->held.items[--table->held.count];
    event_broadcast(&table->released);
}

static void remove_own(LockTable *table, const FileLock *lock)
{
    for (size_t i = table->held.count; i-- > 0;) {
        if (same_file(&table->held.items[i], lock) && table->held.items[i].owner == lock->owner)
            remove_lock(table, i);
    }
}

int locks_set(LockTable *table, const FileLock *wanted, bool wait)
{
    int result = 0;
    pthread_mutex_lock(&table->lock);
    if (wanted->is_flock) /* which gives up the old lock before it waits for the new */
        remove_own(table, wanted);
    while (result >= 0 && wanted->type != F_UNLCK && find_conflict(table, wanted))
        result = wait ? event_wait(&table->released, &table->lock, NO_DEADLINE) : -EAGAIN;
    if (result >= 0)
        remove_own(table, wanted);
    if (result >= 0 && wanted->type != F_UNLCK)
        vector_push(&table->held, *wanted);
    pthread_mutex_unlock(&table->lock);
    return result;
}

void locks_test(LockTable *table, FileLock *wanted)
{
    pthread_mutex_lock(&table->lock);
    const FileLock *conflict = find_conflict(table, wanted);
    *wanted = conflict ? *conflict : (FileLock){.type = F_UNLCK};
    pthread_mutex_unlock(&table->lock);
}

void locks_release(LockTable *table, const OpenFile *file)
{
    pthread_mutex_lock(&table->lock);
    for (size_t i = table->held.count; i-- > 0;) {
        if (table->held.items[i].file == file)
            remove_lock(table, i);
    }
    pthread_mutex_unlock(&table->lock);
}
