/*
 * The control cell, in varints: the format's version, the numbers of a Control in the order of
 * fields_of(), the writer as a slice, and the count of aborted commits with each one's number.
 */
#include "engine/base/coding.h"
#include "engine/base/error.h"
#include "engine/base/order.h"
#include "engine/leased/state.h"

enum { FORMAT_VERSION = 1, FIELD_COUNT = 10 };

#define CONTROL_ROW SLICE("C")
#define CONTROL_QUALIFIER SLICE("control")

typedef struct Fields {
    uint64_t *items[FIELD_COUNT];
} Fields;

static Fields fields_of(Control *control)
{
    return (Fields){{&control->serial, &control->birth, &control->next, &control->written,
                     &control->reshaped, (uint64_t *)&control->expires, &control->collected,
                     &control->horizon, &control->mark, (uint64_t *)&control->marked_at}};
}

static void encode(Control control, Buffer *out)
{
    encode_varint(out, FORMAT_VERSION);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        encode_varint(out, *fields_of(&control).items[i]);
    encode_slice(out, buffer_slice(&control.writer));
    encode_varint(out, control.aborted.count);
    for (size_t i = 0; i < control.aborted.count; i++)
        encode_varint(out, control.aborted.items[i]);
}

static int decode(Slice value, Control *control)
{
    Decoder in = decoder_of(value);
    uint64_t version = decode_varint(&in);
    if (version > FORMAT_VERSION)
        return error_set(ENOTSUP, "the table has format %llu, and this cellfs reads format %d",
                         (unsigned long long)version, FORMAT_VERSION);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        *fields_of(control).items[i] = decode_varint(&in);
    buffer_assign(&control->writer, decode_slice(&in));
    for (size_t left = decode_count(&in); left; left--)
        vector_push(&control->aborted, decode_varint(&in));
    return in.failed ? error_set(EIO, "the table's control cell is damaged") : 0;
}

/* A table that is still being made lacks the family. */
static bool exists(Table *base)
{
    Schema schema;
    int result = table_schema(base, &schema);
    schema_free(&schema);
    return result != -ENOENT;
}

int control_read(Table *base, Control *control)
{
    *control = (Control){0};
    Cell cell = {.row = CONTROL_ROW, .family = BASE_FAMILY, .qualifier = CONTROL_QUALIFIER};
    Buffer storage = {0};
    int result = table_get(base, &cell, &storage);
    if (result > 0)
        result = decode(cell.value, control);
    else if (result == -ENOENT && exists(base))
        result = 0;
    buffer_free(&storage);
    if (result < 0)
        control_free(control);
    return result;
}

int control_replace(Table *base, const Control *old, Control *control)
{
    control->serial = old->serial + 1;
    Buffer before = {0};
    Buffer after = {0};
    encode(*old, &before);
    encode(*control, &after);
    Check check = {CONTROL_ROW, BASE_FAMILY, CONTROL_QUALIFIER, !old->serial,
                   buffer_slice(&before)};
    Batch batch = {0};
    int result =
        batch_put(&batch, &(Cell){CONTROL_ROW, BASE_FAMILY, CONTROL_QUALIFIER, buffer_slice(&after),
                                  .time = (int64_t)control->serial * MILLISECOND});
    if (result == 0)
        result = table_write_if(base, &check, &batch);
    batch_free(&batch);
    buffer_free(&before);
    buffer_free(&after);
    return result;
}

Control control_copy(const Control *control)
{
    Control copy = *control;
    copy.writer = buffer_of(buffer_slice(&control->writer));
    memset(&copy.aborted, 0, sizeof copy.aborted);
    for (size_t i = 0; i < control->aborted.count; i++)
        vector_push(&copy.aborted, control->aborted.items[i]);
    return copy;
}

void control_free(Control *control)
{
    buffer_free(&control->writer);
    vector_free(&control->aborted);
}

bool control_is_aborted(const Control *control, uint64_t number)
{
    return control->aborted.count && bsearch(&number, control->aborted.items,
                                             control->aborted.count, sizeof number, uint64_order);
}
