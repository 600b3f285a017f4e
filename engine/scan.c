#include "engine/scan.h"

void key_prefix_stop(Slice prefix, Buffer *stop)
{
    while (prefix.len && (uint8_t)prefix.data[prefix.len - 1] == 0xff)
        prefix.len--;
    buffer_assign(stop, prefix);
    if (stop->len)
        stop->data[stop->len - 1] = (char)((uint8_t)stop->data[stop->len - 1] + 1);
}

void key_successor(Slice key, Buffer *next)
{
    buffer_assign(next, key);
    buffer_append_byte(next, '\0');
}

KeyRange scan_range(const Scan *scan, Buffer *storage)
{
    if (!scan->prefix.len)
        return scan->range;
    key_prefix_stop(scan->prefix, storage);
    return key_range_intersect(scan->range, (KeyRange){scan->prefix, buffer_slice(storage)});
}
