/*
 * A backup is its own size in 8 bytes, then the store's files, the manifest last. Each has a
 * header: its name in 32 bytes, padded with NULs, and its size in 8.
 */
#include "engine/base/error.h"
#include "engine/lsm/catalog.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"
#include "engine/lsm/repair.h"

enum { HEADER_SIZE = sizeof(FileName) + 8, PIECE_SIZE = 256 << 10 };

typedef struct Member {
    FileName name;
    uint64_t size;
} Member;

typedef struct LsmBackup {
    Backup backup;
    Disk *disk;
    Manifest manifest;      /* its shapes keep the SSTables from being removed */
    VECTOR(Member) members; /* all but the manifest */
    size_t next;
    File *file; /* of the member before `next`, until all of it is read */
    uint64_t offset;
} LsmBackup;

static void append_header(Buffer *out, const Member *member)
{
    char name[sizeof(FileName)] = {0};
    memcpy(name, member->name.text, strnlen(member->name.text, sizeof name));
    buffer_append(out, (Slice){name, sizeof name});
    encode64(out, member->size);
}

static int read_piece(LsmBackup *backup, Buffer *out)
{
    uint64_t left = backup->members.items[backup->next - 1].size - backup->offset;
    size_t len = (size_t)MIN(left, PIECE_SIZE);
    int result = file_read(backup->file, backup->offset, buffer_reserve(out, len), len);
    if (result < 0)
        return result;
    out->len += len;
    backup->offset += len;
    if (len == left) {
        file_close(backup->file);
        backup->file = NULL;
    }
    return 1;
}

static int backup_read(Backup *base, Buffer *out)
{
    LsmBackup *backup = CONTAINER_OF(base, LsmBackup, backup);
    if (backup->file)
        return read_piece(backup, out);
    size_t position = backup->next++;
    if (position == 0)
        encode64(out, base->size);
    if (position < backup->members.count) {
        const Member *member = &backup->members.items[position];
        append_header(out, member);
        backup->offset = 0;
        int result = disk_open(backup->disk, member->name.text, FILE_READ, &backup->file);
        return result < 0 ? result : 1;
    }
    if (position > backup->members.count)
        return 0;
    append_header(out, &(Member){{MANIFEST_NAME}, backup->manifest.contents.len});
    buffer_append(out, buffer_slice(&backup->manifest.contents));
    return 1;
}

static void backup_close(Backup *base)
{
    LsmBackup *backup = CONTAINER_OF(base, LsmBackup, backup);
    file_close(backup->file);
    manifest_free(&backup->manifest);
    vector_free(&backup->members);
    free(backup);
}

static int add_segment(LsmBackup *backup, uint64_t number)
{
    Member member = {.name = file_name(number, LOG_SUFFIX)};
    File *file = NULL;
    int result = disk_open(backup->disk, member.name.text, FILE_READ, &file);
    if (result == 0)
        result = file_size(file, &member.size);
    file_close(file);
    vector_push(&backup->members, member);
    return result;
}

/* A read-only store cannot flush its log, but then its log does not change either. */
static int add_log(LsmBackup *backup)
{
    NameList names = {0};
    int result = disk_list(backup->disk, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        uint64_t number = 0;
        if (file_name_parse(names.items[i], LOG_SUFFIX, &number))
            result = add_segment(backup, number);
    }
    name_list_free(&names);
    return result;
}

static void add_sstables(LsmBackup *backup, LsmStore *store)
{
    pthread_mutex_lock(&store->cataloguing);
    backup->manifest = catalog_manifest(store);
    manifest_encode(&backup->manifest, &backup->manifest.contents);
    pthread_mutex_unlock(&store->cataloguing);

    SstableList sstables = manifest_sstables(&backup->manifest);
    for (size_t i = 0; i < sstables.count; i++) {
        const SstableFacts *facts = &sstables.items[i]->facts;
        vector_push(&backup->members,
                    (Member){file_name(facts->number, SSTABLE_SUFFIX), facts->extent.disk});
    }
    vector_free(&sstables);
}

int lsm_backup(Store *base, Backup **backup)
{
    LsmStore *store = lsm_store(base);
    LsmBackup *made = NEW(LsmBackup);
    *made = (LsmBackup){.backup = {0, backup_read, backup_close}, .disk = store->options.disk};
    int result = store->options.read_only ? add_log(made) : flush_all(store);
    if (result < 0) {
        backup_close(&made->backup);
        return result;
    }
    add_sstables(made, store);
    made->backup.size = 8 + HEADER_SIZE + made->manifest.contents.len;
    for (size_t i = 0; i < made->members.count; i++)
        made->backup.size += HEADER_SIZE + made->members.items[i].size;
    *backup = &made->backup;
    return 0;
}

static int read_header(BackupSource *source, Member *member)
{
    char header[HEADER_SIZE];
    int result = source->read(source, header, sizeof header);
    if (result < 0)
        return result;
    *member = (Member){.size = load64(header + sizeof(FileName))};
    memcpy(member->name.text, header, sizeof(FileName) - 1);
    const char *name = member->name.text;
    uint64_t number = 0;
    if (strcmp(name, MANIFEST_NAME) == 0 || file_name_parse(name, SSTABLE_SUFFIX, &number) ||
        file_name_parse(name, LOG_SUFFIX, &number))
        return 0;
    return error_set(EIO, "the backup holds a file called %s", QUOTE(slice_of(name)));
}

static int restore_file(BackupSource *source, Disk *to, const char *name, uint64_t size)
{
    char *piece = memory_alloc(PIECE_SIZE);
    File *file = NULL;
    int result = disk_open(to, name, FILE_CREATE, &file);
    for (uint64_t offset = 0; result == 0 && offset < size; offset += PIECE_SIZE) {
        size_t len = (size_t)MIN(size - offset, PIECE_SIZE);
        result = source->read(source, piece, len);
        if (result == 0)
            result = file_write(file, offset, (Slice){piece, len});
    }
    if (result == 0)
        result = file_sync(file);
    file_close(file);
    free(piece);
    return result;
}

int lsm_restore(BackupSource *source, Disk *to)
{
    char size[8] = {0};
    int result = directory_check_vacant(to);
    if (result == 0)
        result = source->read(source, size, sizeof size);
    source->size = load64(size);
    for (bool last = false; result == 0 && !last;) {
        Member member = {0};
        result = read_header(source, &member);
        last = strcmp(member.name.text, MANIFEST_NAME) == 0;
        if (result == 0)
            result = restore_file(source, to, last ? MANIFEST_DRAFT_NAME : member.name.text,
                                  member.size);
    }
    if (result == 0)
        result = disk_sync(to);
    return result < 0 ? result : directory_adopt_manifest(to);
}
