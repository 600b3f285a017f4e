#include "fs/tables/browse/sweepers.h"

#include "fs/tables/table_directory.h"

#include <signal.h>

enum { PRUNE_MIN = 16 };

void sweepers_init(Sweepers *sweepers)
{
    *sweepers = (Sweepers){PTHREAD_MUTEX_INITIALIZER, NULL, PRUNE_MIN};
}

void sweepers_free(Sweepers *sweepers)
{
    g_clear_pointer(&sweepers->processes, g_hash_table_destroy);
}

static gboolean has_ended(gpointer process, gpointer value, gpointer unused)
{
    (void)value, (void)unused;
    return kill(*(pid_t *)process, 0) != 0 && errno == ESRCH;
}

static void add(Sweepers *sweepers, pid_t process)
{
    pthread_mutex_lock(&sweepers->lock);
    if (!sweepers->processes)
        sweepers->processes = g_hash_table_new_full(g_int_hash, g_int_equal, free, NULL);
    if (g_hash_table_size(sweepers->processes) >= sweepers->prune_at) {
        g_hash_table_foreach_remove(sweepers->processes, has_ended, NULL);
        sweepers->prune_at = MAX(2 * g_hash_table_size(sweepers->processes), PRUNE_MIN);
    }
    g_hash_table_add(sweepers->processes, memory_copy(&process, sizeof process));
    pthread_mutex_unlock(&sweepers->lock);
}

int sweepers_note_listing(Node *rows)
{
    if (!store_traits(rows->tree->store).guards_foreign)
        return 0;
    TableDirectory *directory = table_directory_of(rows);
    Schema schema;
    int result = table_schema(directory->table, &schema);
    if (result == 0 && schema.foreign)
        add(&directory->sweepers, caller_process());
    schema_free(&schema);
    return result;
}

int sweepers_check_removal(Node *file)
{
    Sweepers *sweepers = &table_directory_of(file)->sweepers;
    pthread_mutex_lock(&sweepers->lock);
    bool sweeping = sweepers->processes &&
                    g_hash_table_contains(sweepers->processes, &(pid_t){caller_process()});
    pthread_mutex_unlock(&sweepers->lock);
    if (sweeping)
        return error_set(EPERM, "cellfs did not create this table, so it refuses rm -r; name the "
                                "rows to remove, or mount with -o drop_foreign");
    return 0;
}
