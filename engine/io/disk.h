/*
 * All file I/O. A Disk is one flat directory; tests put a simulated one in its place.
 *
 * Written bytes are durable after file_sync(), and a created, renamed or removed name after
 * disk_sync(). Every call is safe from any thread, and its error names the file.
 */
#pragma once

#include "engine/base/buffer.h"

typedef struct Disk Disk;
typedef struct File File;

typedef enum FileMode {
    FILE_READ,
    FILE_CREATE,    /* empties a file that exists */
    FILE_TEMPORARY, /* has no name, and is gone when closed; `name` is for messages */
} FileMode;

/* A temporary file may have a name that starts so for an instant, and a crash may leave that. */
#define TEMPORARY_PREFIX "cellfs-temporary-"

typedef enum DiskMode {
    DISK_READ,
    DISK_WRITE, /* makes the directory if it is missing */
} DiskMode;

typedef struct DiskSpace {
    uint64_t total;
    uint64_t available;
} DiskSpace;

/* Owned strings. */
typedef VECTOR(char *) NameList;
void name_list_free(NameList *names);

typedef struct FileOps {
    int (*read)(File *file, uint64_t offset, char *to, size_t len);
    int (*write)(File *file, uint64_t offset, const Slice *parts, size_t count);
    int (*allocate)(File *file, uint64_t size);
    int (*size)(File *file, uint64_t *size);
    int (*sync)(File *file);
    int (*map)(File *file, uint64_t offset, char *at, size_t len);
    void (*close)(File *file);
} FileOps;

struct File {
    const FileOps *ops;
};

typedef struct DiskOps {
    int (*open)(Disk *disk, const char *name, FileMode mode, File **file);
    int (*rename)(Disk *disk, const char *from, const char *to);
    int (*remove)(Disk *disk, const char *name);
    int (*list)(Disk *disk, NameList *names);
    int (*sync)(Disk *disk);
    int (*lock)(Disk *disk);
    int (*space)(Disk *disk, DiskSpace *space);
    void (*close)(Disk *disk);
} DiskOps;

struct Disk {
    const DiskOps *ops;
};

/* A real directory. What it creates only the owner can read. */
int disk_open_directory(const char *path, DiskMode mode, Disk **disk);

/* Replaces `contents` with those of the file. */
int disk_read_whole(Disk *disk, const char *name, Buffer *contents);

/* Creates the file with these contents, and syncs it but not its name. */
int disk_write_whole(Disk *disk, const char *name, Slice contents);

static inline int disk_open(Disk *disk, const char *name, FileMode mode, File **file)
{
    return disk->ops->open(disk, name, mode, file);
}

static inline int disk_rename(Disk *disk, const char *from, const char *to)
{
    return disk->ops->rename(disk, from, to);
}

static inline int disk_remove(Disk *disk, const char *name)
{
    return disk->ops->remove(disk, name);
}

static inline int disk_list(Disk *disk, NameList *names)
{
    return disk->ops->list(disk, names);
}

static inline int disk_sync(Disk *disk)
{
    return disk->ops->sync(disk);
}

/* Claims the directory until disk_close() or the end of the process; -EBUSY if it is claimed. */
static inline int disk_lock(Disk *disk)
{
    return disk->ops->lock(disk);
}

static inline int disk_space(Disk *disk, DiskSpace *space)
{
    return disk->ops->space(disk, space);
}

/* Accepts NULL. */
static inline void disk_close(Disk *disk)
{
    if (disk)
        disk->ops->close(disk);
}

/* Reads exactly `len` bytes; a file that ends sooner is -EIO. */
static inline int file_read(File *file, uint64_t offset, char *to, size_t len)
{
    return file->ops->read(file, offset, to, len);
}

/* Writes the parts one after another. After a failure any prefix of them may be there. */
static inline int file_write_parts(File *file, uint64_t offset, const Slice *parts, size_t count)
{
    return file->ops->write(file, offset, parts, count);
}

static inline int file_write(File *file, uint64_t offset, Slice bytes)
{
    return file_write_parts(file, offset, &bytes, 1);
}

/* Grows the file with zeroes to `size`, so that writes below that cannot meet a full disk. */
static inline int file_allocate(File *file, uint64_t size)
{
    return file->ops->allocate(file, size);
}

static inline int file_size(File *file, uint64_t *size)
{
    return file->ops->size(file, size);
}

static inline int file_sync(File *file)
{
    return file->ops->sync(file);
}

/* Replaces the mapped pages at `at` with a read-only view of the file, which outlives `file`. */
static inline int file_map(File *file, uint64_t offset, char *at, size_t len)
{
    return file->ops->map(file, offset, at, len);
}

/* Accepts NULL. */
static inline void file_close(File *file)
{
    if (file)
        file->ops->close(file);
}
