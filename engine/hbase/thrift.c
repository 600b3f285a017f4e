#include "engine/hbase/thrift.h"

static ThriftList begin_items(Buffer *out)
{
    ThriftList list = {.out = out, .count_at = out->len};
    thrift_put_word(out, 0);
    return list;
}

ThriftList thrift_begin_list(Buffer *out, uint8_t id, ThriftType item)
{
    thrift_put_header(out, id, THRIFT_LIST);
    buffer_append_byte(out, (char)item);
    return begin_items(out);
}

ThriftList thrift_begin_map(Buffer *out, uint8_t id)
{
    thrift_put_header(out, id, THRIFT_MAP);
    buffer_append_byte(out, THRIFT_BYTES);
    buffer_append_byte(out, THRIFT_BYTES);
    return begin_items(out);
}

void thrift_put_pair(ThriftList *map, Slice key, Slice value)
{
    thrift_put_item(map->out, key);
    thrift_put_item(map->out, value);
    thrift_count(map);
}

size_t thrift_list(Decoder *in, ThriftType item)
{
    uint8_t type = thrift_byte(in);
    size_t count = thrift_word(in);
    if (type == item && count <= decoder_left(in))
        return count;
    decoder_fail(in);
    return 0;
}

size_t thrift_map(Decoder *in)
{
    if (thrift_byte(in) != THRIFT_BYTES)
        decoder_fail(in);
    return thrift_list(in, THRIFT_BYTES);
}

Slice thrift_skip(Decoder *in, ThriftField field)
{
    ThriftWalk walk = {.pending = (uint8_t)(field >> 16)};
    if (thrift_walk(&walk, slice_between(in->at, in->end)) == THRIFT_COMPLETE)
        return decode_bytes(in, walk.at);
    decoder_fail(in);
    return SLICE_EMPTY;
}

bool thrift_find(Decoder *in, ThriftField wanted)
{
    for (ThriftField field; (field = thrift_field(in)); thrift_skip(in, field)) {
        if (field == wanted)
            return true;
    }
    return false;
}

ThriftWalk thrift_walk_message(void)
{
    return (ThriftWalk){
        .pending = THRIFT_I32,
        .depth = 2,
        .levels = {{.types = {THRIFT_STRUCT}, .left = 1},
                   {.types = {THRIFT_I32, THRIFT_BYTES}, .left = 2}},
    };
}

/* Reads a scalar whole, or the head of a struct or container, which it enters. */
static bool walk_value(ThriftWalk *walk, Decoder *in)
{
    static const uint8_t sizes[] = {[THRIFT_BOOL] = 1, [THRIFT_BYTE] = 1, [THRIFT_DOUBLE] = 8,
                                    [THRIFT_I16] = 2,  [THRIFT_I32] = 4,  [THRIFT_I64] = 8};
    uint8_t type = walk->pending;
    if (type == THRIFT_BYTES) {
        thrift_bytes(in);
        return true;
    }
    if (type < COUNT_OF(sizes)) {
        decode_bytes(in, sizes[type]);
        return sizes[type] != 0;
    }
    if (type > THRIFT_LIST || walk->depth == THRIFT_DEPTH_MAX)
        return false;

    ThriftLevel level = {.is_struct = type == THRIFT_STRUCT};
    if (!level.is_struct) {
        level.types[1] = thrift_byte(in);
        level.types[0] = type == THRIFT_MAP ? thrift_byte(in) : level.types[1];
        level.left = (uint64_t)thrift_word(in) * (type == THRIFT_MAP ? 2 : 1);
    }
    if (!in->failed)
        walk->levels[walk->depth++] = level;
    return !level.left || (level.types[0] && level.types[1]);
}

/* The type of the next value in the innermost level, or THRIFT_STOP on leaving that. */
static uint8_t walk_to_next(ThriftWalk *walk, Decoder *in)
{
    ThriftLevel *level = &walk->levels[walk->depth - 1];
    uint8_t type = THRIFT_STOP;
    if (level->is_struct)
        type = (uint8_t)(thrift_field(in) >> 16);
    else if (level->left)
        type = level->types[--level->left & 1];
    if (type == THRIFT_STOP && !in->failed)
        walk->depth--;
    return type;
}

ThriftProgress thrift_walk(ThriftWalk *walk, Slice bytes)
{
    Decoder in = decoder_of(slice_skip(bytes, walk->at));
    while (walk->pending || walk->depth) {
        uint8_t next = THRIFT_STOP;
        if (!walk->pending)
            next = walk_to_next(walk, &in);
        else if (!walk_value(walk, &in))
            return THRIFT_MALFORMED;
        if (in.failed)
            return THRIFT_INCOMPLETE;
        walk->pending = next;
        walk->at = bytes.len - decoder_left(&in);
    }
    return THRIFT_COMPLETE;
}
