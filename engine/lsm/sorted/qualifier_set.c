#include "engine/lsm/sorted/qualifier_set.h"

enum { MEMBERS_MAX = 256, BYTES_MAX = 8192 };

static size_t find_or_insert(QualifierSet *set, Slice qualifier)
{
    size_t low = 0;
    for (size_t high = set->members.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = slice_compare(buffer_slice(&set->members.items[middle]), qualifier);
        if (!order)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    vector_insert(&set->members, low, buffer_of(qualifier));
    set->bytes += qualifier.len;
    set->too_many = set->members.count > MEMBERS_MAX || set->bytes > BYTES_MAX;
    return low;
}

void qualifier_set_add(QualifierSet *set, Slice qualifier)
{
    if (set->too_many)
        return;
    size_t at = set->expected;
    if (at == set->members.count || !slice_equal(buffer_slice(&set->members.items[at]), qualifier))
        at = find_or_insert(set, qualifier);
    set->expected = at + 1 < set->members.count ? at + 1 : 0;
}

void qualifier_set_encode(const QualifierSet *set, Buffer *out)
{
    if (set->too_many)
        return;
    encode_varint(out, set->members.count);
    for (size_t i = 0; i < set->members.count; i++)
        encode_slice(out, buffer_slice(&set->members.items[i]));
}

void qualifier_set_add_encoded(QualifierSet *set, Slice encoded)
{
    Decoder in = decoder_of(encoded);
    for (size_t count = decode_count(&in); count; count--)
        qualifier_set_add(set, decode_slice(&in));
    set->too_many |= in.failed;
}

void qualifier_set_free(QualifierSet *set)
{
    for (size_t i = 0; i < set->members.count; i++)
        buffer_free(&set->members.items[i]);
    vector_free(&set->members);
}
