/* The Disk that is a real directory. */
#include "engine/base/error.h"
#include "engine/io/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct Directory {
    Disk disk;
    int fd;
    char *path;
} Directory;

typedef struct RealFile {
    File file;
    int fd;
    char *name;
} RealFile;

static RealFile *real_file(File *file)
{
    return CONTAINER_OF(file, RealFile, file);
}

static Directory *directory_of(Disk *disk)
{
    return CONTAINER_OF(disk, Directory, disk);
}

static int real_read(File *file, uint64_t offset, char *to, size_t len)
{
    RealFile *real = real_file(file);
    for (size_t done = 0; done < len;) {
        ssize_t got = pread(real->fd, to + done, len - done, (off_t)(offset + done));
        if (got == 0)
            return error_set(EIO, "%s is cut short", real->name);
        if (got < 0 && errno != EINTR)
            return error_from_errno("reading %s", real->name);
        done += (size_t)MAX(got, 0);
    }
    return 0;
}

static int real_write(File *file, uint64_t offset, const Slice *parts, size_t count)
{
    RealFile *real = real_file(file);
    size_t done = 0; /* of parts[0] */
    for (;;) {
        for (; count && done >= parts->len; parts++, count--)
            done -= parts->len;
        if (!count)
            return 0;

        struct iovec vectors[8];
        size_t taken = MIN(count, COUNT_OF(vectors));
        for (size_t i = 0; i < taken; i++) {
            Slice part = slice_skip(parts[i], i ? 0 : done);
            vectors[i] = (struct iovec){(char *)part.data, part.len};
        }
        ssize_t wrote = pwritev(real->fd, vectors, (int)taken, (off_t)offset);
        if (wrote < 0 && errno != EINTR)
            return error_from_errno("writing %s", real->name);
        done += (size_t)MAX(wrote, 0);
        offset += (size_t)MAX(wrote, 0);
    }
}

static int real_size(File *file, uint64_t *size)
{
    struct stat status;
    if (fstat(real_file(file)->fd, &status) < 0)
        return error_from_errno("examining %s", real_file(file)->name);
    *size = (uint64_t)status.st_size;
    return 0;
}

static int real_allocate(File *file, uint64_t size)
{
    uint64_t had = 0;
    int result = real_size(file, &had);
    if (result < 0 || had >= size)
        return result;
    do
        errno = posix_fallocate(real_file(file)->fd, (off_t)had, (off_t)(size - had));
    while (errno == EINTR);
    return errno ? error_from_errno("growing %s", real_file(file)->name) : 0;
}

static int real_sync(File *file)
{
    if (fdatasync(real_file(file)->fd) < 0)
        return error_from_errno("syncing %s", real_file(file)->name);
    return 0;
}

static int real_map(File *file, uint64_t offset, char *at, size_t len)
{
    RealFile *real = real_file(file);
    if (mmap(at, len, PROT_READ, MAP_SHARED | MAP_FIXED, real->fd, (off_t)offset) == MAP_FAILED)
        return error_from_errno("mapping %s", real->name);
    return 0;
}

static void real_close(File *file)
{
    RealFile *real = real_file(file);
    close(real->fd);
    free(real->name);
    free(real);
}

static const FileOps file_ops = {
    .read = real_read,
    .write = real_write,
    .allocate = real_allocate,
    .size = real_size,
    .sync = real_sync,
    .map = real_map,
    .close = real_close,
};

/* Not O_TMPFILE, which some filesystems lack. */
static int open_temporary(int directory)
{
    static atomic_uint serial;
    char name[64];
    snprintf(name, sizeof name, TEMPORARY_PREFIX "%d-%u", (int)getpid(), serial++);
    int fd = openat(directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        unlinkat(directory, name, 0);
    return fd;
}

static int directory_open(Disk *disk, const char *name, FileMode mode, File **file)
{
    int directory = directory_of(disk)->fd;
    int flags = mode == FILE_READ ? O_RDONLY : O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW;
    int fd = mode == FILE_TEMPORARY ? open_temporary(directory)
                                    : openat(directory, name, flags | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_from_errno("%s %s", mode == FILE_READ ? "opening" : "creating", name);
    RealFile *real = NEW(RealFile);
    *real = (RealFile){{&file_ops}, fd, memory_copy(name, strlen(name))};
    *file = &real->file;
    return 0;
}

static int directory_rename(Disk *disk, const char *from, const char *to)
{
    int fd = directory_of(disk)->fd;
    return renameat(fd, from, fd, to) < 0 ? error_from_errno("renaming %s to %s", from, to) : 0;
}

static int directory_remove(Disk *disk, const char *name)
{
    if (unlinkat(directory_of(disk)->fd, name, 0) < 0)
        return error_from_errno("removing %s", name);
    return 0;
}

static int directory_list(Disk *disk, NameList *names)
{
    Directory *directory = directory_of(disk);
    struct dirent **entries = NULL;
    int count = scandirat(directory->fd, ".", &entries, NULL, NULL);
    if (count < 0)
        return error_from_errno("listing %s", directory->path);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            vector_push(names, memory_copy(name, strlen(name)));
        free(entries[i]);
    }
    free(entries);
    return 0;
}

static int directory_sync(Disk *disk)
{
    Directory *directory = directory_of(disk);
    return fsync(directory->fd) < 0 ? error_from_errno("syncing %s", directory->path) : 0;
}

static int directory_lock(Disk *disk)
{
    Directory *directory = directory_of(disk);
    if (flock(directory->fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(EBUSY, "the store %s is in use; unmount it first", directory->path);
    return error_from_errno("locking %s", directory->path);
}

static int directory_space(Disk *disk, DiskSpace *space)
{
    Directory *directory = directory_of(disk);
    struct statvfs status;
    if (fstatvfs(directory->fd, &status) < 0)
        return error_from_errno("examining %s", directory->path);
    *space = (DiskSpace){(uint64_t)status.f_blocks * status.f_frsize,
                         (uint64_t)status.f_bavail * status.f_frsize};
    return 0;
}

static void directory_close(Disk *disk)
{
    Directory *directory = directory_of(disk);
    close(directory->fd);
    free(directory->path);
    free(directory);
}

static const DiskOps disk_ops = {
    .open = directory_open,
    .rename = directory_rename,
    .remove = directory_remove,
    .list = directory_list,
    .sync = directory_sync,
    .lock = directory_lock,
    .space = directory_space,
    .close = directory_close,
};

/* A new directory's own name must outlast a power cut too. */
static void sync_parent(int fd)
{
    int parent = openat(fd, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0) {
        fsync(parent);
        close(parent);
    }
}

int disk_open_directory(const char *path, DiskMode mode, Disk **disk)
{
    bool made = mode == DISK_WRITE && mkdir(path, 0700) == 0;
    if (mode == DISK_WRITE && !made && errno != EEXIST)
        return error_from_errno("making %s", path);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno("opening %s", path);
    if (made)
        sync_parent(fd);
    Directory *directory = NEW(Directory);
    *directory = (Directory){{&disk_ops}, fd, memory_copy(path, strlen(path))};
    *disk = &directory->disk;
    return 0;
}
