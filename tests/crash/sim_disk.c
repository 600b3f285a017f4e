/* The simulated disk as the engine sees it. */
#include "engine/base/error.h"
#include "tests/crash/sim_state.h"

#include <stdio.h>

typedef struct SimFile {
    File file;
    SimDisk *sim;
    Link link;
} SimFile;

static SimFile *sim_file(File *file)
{
    return CONTAINER_OF(file, SimFile, file);
}

static SimDisk *sim_of(Disk *disk)
{
    return CONTAINER_OF(disk, SimDisk, disk);
}

Link *links_find(const Links *links, const char *name)
{
    for (size_t i = 0; i < links->count; i++) {
        if (strcmp(links->items[i].name, name) == 0)
            return &links->items[i];
    }
    return NULL;
}

static void links_remove(Links *links, const char *name)
{
    Link *link = links_find(links, name);
    if (link)
        *link = links->items[--links->count];
}

void links_apply(Links *links, const Relink *change)
{
    links_remove(links, change->removed);
    links_remove(links, change->added.name);
    if (change->added.name[0])
        vector_push(links, change->added);
}

bool links_hold(const Links *links, size_t inode)
{
    for (size_t i = 0; i < links->count; i++) {
        if (links->items[i].inode == inode)
            return true;
    }
    return false;
}

static void relink(SimDisk *sim, const char *added, size_t inode, const char *removed)
{
    Relink change = {.added.inode = inode};
    snprintf(change.added.name, SIM_NAME_SIZE, "%s", added);
    snprintf(change.removed, SIM_NAME_SIZE, "%s", removed);
    links_apply(&sim->live, &change);
    vector_push(&sim->unsynced, change);
}

/* Asks the watcher and takes the lock. Returns 1 to proceed, 0 to pretend, or the error. */
static int begin(SimDisk *sim, SimOperation operation, const char *name)
{
    SimVerdict verdict =
        sim->watcher ? sim->watcher->before(sim->watcher, operation, name) : SIM_PROCEED;
    pthread_mutex_lock(&sim->lock);
    return verdict == SIM_FAIL ? error_set(EIO, "%s: simulated failure", name)
                               : verdict == SIM_PROCEED;
}

static int end(SimDisk *sim, int result)
{
    pthread_mutex_unlock(&sim->lock);
    return MIN(result, 0);
}

static uint64_t used_locked(const SimDisk *sim)
{
    uint64_t used = 0;
    for (size_t i = 0; i < sim->inodes.count; i++) {
        const Inode *inode = &sim->inodes.items[i];
        if (inode->live.len && (inode->opens || links_hold(&sim->live, i)))
            used += inode->live.len;
    }
    return used;
}

static int grow(const SimFile *file, uint64_t size)
{
    SimDisk *sim = file->sim;
    Buffer *live = &sim->inodes.items[file->link.inode].live;
    if (size <= live->len)
        return 1;
    if (sim->capacity < GIB && used_locked(sim) + size - live->len > sim->capacity)
        return error_set(ENOSPC, "%s: no space left on the simulated disk", file->link.name);
    size_t more = size - live->len;
    memset(buffer_reserve(live, more), 0, more);
    live->len = size;
    return 1;
}

static int sim_read(File *base, uint64_t offset, char *to, size_t len)
{
    SimFile *file = sim_file(base);
    int result = begin(file->sim, SIM_READ, file->link.name);
    Slice live = buffer_slice(&file->sim->inodes.items[file->link.inode].live);
    if (result > 0 && (offset > live.len || len > live.len - offset))
        result = error_set(EIO, "%s is cut short", file->link.name);
    if (result > 0)
        bytes_copy(to, slice_head(slice_skip(live, offset), len));
    return end(file->sim, result);
}

static int sim_write(File *base, uint64_t offset, const Slice *parts, size_t count)
{
    SimFile *file = sim_file(base);
    int result = begin(file->sim, SIM_WRITE, file->link.name);
    size_t made = result > 0 ? count : offset % (count + 1);
    for (size_t i = 0; result && i < made; offset += parts[i++].len) {
        int grown = grow(file, offset + parts[i].len);
        if (grown < 0)
            return end(file->sim, grown);
        if (parts[i].len)
            bytes_copy(file->sim->inodes.items[file->link.inode].live.data + offset, parts[i]);
    }
    return end(file->sim, result);
}

static int sim_allocate(File *base, uint64_t size)
{
    SimFile *file = sim_file(base);
    int result = begin(file->sim, SIM_ALLOCATE, file->link.name);
    return end(file->sim, result > 0 ? grow(file, size) : result);
}

static int sim_size(File *base, uint64_t *size)
{
    SimFile *file = sim_file(base);
    pthread_mutex_lock(&file->sim->lock);
    *size = file->sim->inodes.items[file->link.inode].live.len;
    return end(file->sim, 0);
}

static int sim_sync_file(File *base)
{
    SimFile *file = sim_file(base);
    int result = begin(file->sim, SIM_SYNC_FILE, file->link.name);
    Inode *inode = &file->sim->inodes.items[file->link.inode];
    if (result > 0)
        buffer_assign(&inode->durable, buffer_slice(&inode->live));
    return end(file->sim, result);
}

/* The pages already hold what the file does. */
static int sim_map(File *base, uint64_t offset, char *at, size_t len)
{
    (void)base;
    (void)offset;
    (void)at;
    (void)len;
    return 0;
}

static void sim_close_file(File *base)
{
    SimFile *file = sim_file(base);
    pthread_mutex_lock(&file->sim->lock);
    file->sim->inodes.items[file->link.inode].opens--;
    pthread_mutex_unlock(&file->sim->lock);
    free(file);
}

static int sim_open(Disk *disk, const char *name, FileMode mode, File **opened)
{
    static const FileOps ops = {sim_read,      sim_write, sim_allocate,  sim_size,
                                sim_sync_file, sim_map,   sim_close_file};
    SimDisk *sim = sim_of(disk);
    int result = begin(sim, mode == FILE_READ ? SIM_READ : SIM_CREATE, name);
    const Link *link = mode == FILE_TEMPORARY ? NULL : links_find(&sim->live, name);
    if (result >= 0 && !link && mode == FILE_READ)
        result = error_set(ENOENT, "opening %s: no such file", name);
    if (result < 0)
        return end(sim, result);

    SimFile *file = NEW(SimFile);
    *file = (SimFile){{&ops}, sim, {.inode = link ? link->inode : sim->inodes.count}};
    snprintf(file->link.name, SIM_NAME_SIZE, "%s", name);
    if (!link)
        vector_push(&sim->inodes, (Inode){0});
    if (!link && mode == FILE_CREATE)
        relink(sim, name, file->link.inode, "");
    if (mode == FILE_CREATE)
        sim->inodes.items[file->link.inode].live.len = 0;
    sim->inodes.items[file->link.inode].opens++;
    *opened = &file->file;
    return end(sim, 0);
}

static int move(SimDisk *sim, SimOperation operation, const char *from, const char *to)
{
    int result = begin(sim, operation, from);
    const Link *link = links_find(&sim->live, from);
    if (result > 0 && link)
        relink(sim, to, link->inode, from);
    else if (result > 0)
        result = error_set(ENOENT, "%s: no such file", from);
    return end(sim, result);
}

static int sim_rename(Disk *disk, const char *from, const char *to)
{
    return move(sim_of(disk), SIM_RENAME, from, to);
}

static int sim_remove(Disk *disk, const char *name)
{
    return move(sim_of(disk), SIM_REMOVE, name, "");
}

static int sim_list(Disk *disk, NameList *names)
{
    SimDisk *sim = sim_of(disk);
    int result = begin(sim, SIM_READ, ".");
    for (size_t i = 0; result > 0 && i < sim->live.count; i++)
        vector_push(names, memory_copy(sim->live.items[i].name, strlen(sim->live.items[i].name)));
    return end(sim, result);
}

static void free_unreachable(SimDisk *sim)
{
    for (size_t i = 0; i < sim->inodes.count; i++) {
        Inode *inode = &sim->inodes.items[i];
        if (inode->live.data && !inode->opens && !links_hold(&sim->live, i)) {
            buffer_free(&inode->live);
            buffer_free(&inode->durable);
        }
    }
}

static int sim_sync(Disk *disk)
{
    SimDisk *sim = sim_of(disk);
    int result = begin(sim, SIM_SYNC_DIRECTORY, ".");
    if (result > 0) {
        for (size_t i = 0; i < sim->unsynced.count; i++)
            links_apply(&sim->durable, &sim->unsynced.items[i]);
        sim->unsynced.count = 0;
        free_unreachable(sim);
    }
    return end(sim, result);
}

static int sim_lock(Disk *disk)
{
    (void)disk;
    return 0;
}

uint64_t sim_disk_used(SimDisk *sim)
{
    pthread_mutex_lock(&sim->lock);
    uint64_t used = used_locked(sim);
    pthread_mutex_unlock(&sim->lock);
    return used;
}

static int sim_space(Disk *disk, DiskSpace *space)
{
    SimDisk *sim = sim_of(disk);
    *space = (DiskSpace){sim->capacity, sim->capacity - MIN(sim_disk_used(sim), sim->capacity)};
    return 0;
}

static void sim_close(Disk *disk)
{
    (void)disk;
}

SimDisk *sim_disk_new(void)
{
    static const DiskOps ops = {sim_open, sim_rename, sim_remove, sim_list,
                                sim_sync, sim_lock,   sim_space,  sim_close};
    SimDisk *sim = NEW(SimDisk);
    *sim = (SimDisk){.disk = {&ops}, .capacity = UINT64_C(1) << 40};
    pthread_mutex_init(&sim->lock, NULL);
    return sim;
}

Disk *sim_disk_as_disk(SimDisk *sim)
{
    return &sim->disk;
}

void sim_disk_watch(SimDisk *sim, SimWatcher *watcher)
{
    sim->watcher = watcher;
}

void sim_disk_set_capacity(SimDisk *sim, uint64_t bytes)
{
    sim->capacity = bytes;
}

void sim_disk_free(SimDisk *sim)
{
    for (size_t i = 0; i < sim->inodes.count; i++) {
        buffer_free(&sim->inodes.items[i].live);
        buffer_free(&sim->inodes.items[i].durable);
    }
    vector_free(&sim->inodes);
    vector_free(&sim->live);
    vector_free(&sim->durable);
    vector_free(&sim->unsynced);
    pthread_mutex_destroy(&sim->lock);
    free(sim);
}
