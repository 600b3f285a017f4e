/* Numbers in row keys: big-endian, so that keys sort as the numbers do. */
#pragma once

#include "tsdb/catalog/extents.h"

/* Returns the end. */
static inline char *key_store(char *to, uint64_t number, size_t bytes)
{
    uint64_t big = htobe64(number << (64 - 8 * bytes));
    memcpy(to, &big, bytes);
    return to + bytes;
}

static inline uint64_t key_load(const char *from, size_t bytes)
{
    uint64_t big = 0;
    memcpy(&big, from, bytes);
    return be64toh(big) >> (64 - 8 * bytes);
}

/* A shelf and a partition, in three bytes. */
enum { PARTITION_KEY_SIZE = 3, PARTITION_BIAS = 1 << 15 };

static inline char *key_store_partition(char *to, Shelf shelf, Partition partition)
{
    return key_store(key_store(to, shelf, 1), (uint16_t)(partition + PARTITION_BIAS), 2);
}

static inline Partition key_load_partition(const char *from)
{
    return (Partition)((int)key_load(from + 1, 2) - PARTITION_BIAS);
}
