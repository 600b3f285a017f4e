/*
 * The keys behind shortened names that were lately listed. This saves a search when one is looked
 * up, and lets `cp -r` make it in another row. Any thread may call these.
 */
#pragma once

#include "engine/base/buffer.h"

#include <glib.h>
#include <pthread.h>

typedef struct LongNames {
    pthread_mutex_t lock;
    GHashTable *recent; /* names to GBytes */
    GHashTable *older;
    size_t recent_bytes;
} LongNames;

void long_names_init(LongNames *names);
void long_names_free(LongNames *names);

void long_names_add(LongNames *names, Slice name, Slice key);

/* Replaces the contents of `key` if the name is known. */
bool long_names_find(LongNames *names, Slice name, Buffer *key);
