/* A gateway's reply ends at the same place however it is cut, and no decoder reads past it. */
#include "tests/fuzz/fuzz.h"

#include "engine/hbase/descriptor.h"
#include "engine/hbase/marks.h"
#include "engine/hbase/rpc.h"

static void walk_whole_and_in_pieces(Slice bytes)
{
    ThriftWalk whole = thrift_walk_message();
    ThriftProgress expected = thrift_walk(&whole, bytes);
    ThriftWalk pieces = thrift_walk_message();
    ThriftProgress progress = THRIFT_INCOMPLETE;
    for (size_t len = 0; len <= bytes.len && progress == THRIFT_INCOMPLETE; len++)
        progress = thrift_walk(&pieces, slice_head(bytes, len));
    fuzz_check(progress == expected);
    fuzz_check(progress != THRIFT_COMPLETE || (pieces.at == whole.at && whole.at <= bytes.len));
}

static void decode_as_rows(Decoder in)
{
    size_t size = decoder_left(&in);
    Results results = {0};
    if (results_decode(&results, &in) == 0) {
        fuzz_check(results.rows.count + results.cells.count <= size);
        for (size_t i = 0; i < results.rows.count; i++) {
            Cells cells = results_cells(&results, i);
            marks_apply(cells_of_family(cells, MARKS_FAMILY), cells);
        }
    }
    results_free(&results);
}

static void decode_as_descriptor(Decoder in)
{
    Descriptor *descriptor = NULL;
    if (descriptor_decode(&in, &descriptor) < 0)
        return;
    Buffer encoded = {0};
    descriptor_encode_with(descriptor, SLICE(ATTRIBUTE_SPLIT_SIZE), SLICE("12345"), &encoded);
    thrift_end_struct(&encoded);
    Decoder again = decoder_of(buffer_slice(&encoded));
    Descriptor *changed = NULL;
    if (descriptor_decode(&again, &changed) == 0) {
        fuzz_check(changed->schema.split_size == 12345);
        fuzz_check(changed->schema.families.count == descriptor->schema.families.count);
    }
    descriptor_release(changed);
    descriptor_release(descriptor);
    buffer_free(&encoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice bytes = fuzz_input(data, size);
    walk_whole_and_in_pieces(bytes);
    Decoder value = decoder_of(bytes);
    reply_open(bytes, "get", &value);
    decode_as_rows(value);
    decode_as_descriptor(value);
    return 0;
}
