#include "fs/tables/browse/long_names.h"

#define GENERATION_BYTES (8 * MIB)

static GHashTable *new_generation(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, free, (GDestroyNotify)g_bytes_unref);
}

void long_names_init(LongNames *names)
{
    *names = (LongNames){PTHREAD_MUTEX_INITIALIZER, new_generation(), new_generation(), 0};
}

void long_names_free(LongNames *names)
{
    g_hash_table_destroy(names->recent);
    g_hash_table_destroy(names->older);
}

void long_names_add(LongNames *names, Slice name, Slice key)
{
    pthread_mutex_lock(&names->lock);
    if (names->recent_bytes > GENERATION_BYTES) {
        g_hash_table_destroy(names->older);
        names->older = names->recent;
        names->recent = new_generation();
        names->recent_bytes = 0;
    }
    if (g_hash_table_insert(names->recent, memory_copy(name.data, name.len),
                            g_bytes_new(key.data, key.len)))
        names->recent_bytes += name.len + key.len;
    pthread_mutex_unlock(&names->lock);
}

bool long_names_find(LongNames *names, Slice name, Buffer *key)
{
    char *text = memory_copy(name.data, name.len);
    pthread_mutex_lock(&names->lock);
    GBytes *found = g_hash_table_lookup(names->recent, text);
    if (!found)
        found = g_hash_table_lookup(names->older, text);
    if (found)
        buffer_assign(key, (Slice){g_bytes_get_data(found, NULL), g_bytes_get_size(found)});
    pthread_mutex_unlock(&names->lock);
    free(text);
    return found;
}
