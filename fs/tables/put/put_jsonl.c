/* put.jsonl: one row an object. Without key=, the first member of the first names the key. */
#include "fs/tables/put/put.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/tables/table_files.h"
#include "fs/text/json_object.h"
#include "fs/text/words.h"

typedef struct JsonPut {
    Put put;
    JsonReader reader;
    Buffer first_name;
    SliceList key_values;
} JsonPut;

/* Moves the value of a member out, so that it is not stored as a cell. */
static Slice take_member(JsonReader *reader, Slice name)
{
    for (size_t i = 0; i < reader->members.count; i++) {
        JsonMember *member = &reader->members.items[i];
        if (slice_equal(member->name, name)) {
            Slice value = member->value;
            member->value = SLICE_EMPTY;
            return value;
        }
    }
    return SLICE_EMPTY;
}

static int take_key(JsonPut *self, Slice *key)
{
    JsonReader *reader = &self->reader;
    SliceList *names = &self->put.view.key;
    if (!names->count && reader->members.count) {
        buffer_assign(&self->first_name, reader->members.items[0].name);
        vector_push(names, buffer_slice(&self->first_name));
    }
    self->key_values.count = 0;
    for (size_t i = 0; i < MAX(names->count, 1); i++)
        vector_push(&self->key_values,
                    names->count ? take_member(reader, names->items[i]) : SLICE_EMPTY);
    return put_join_key(&self->put, self->key_values.items, self->key_values.count, key);
}

static int put_members(JsonPut *self, Cell *cell)
{
    int result = 0;
    for (size_t i = 0; i < self->reader.members.count && result >= 0; i++) {
        const JsonMember *member = &self->reader.members.items[i];
        cell->value = member->value;
        if (cell->value.len && (result = put_parse_column(&self->put, member->name, cell)) >= 0)
            result = batch_put(&self->put.batch, cell);
    }
    return result;
}

static int parse_line(Sink *sink, Slice input, size_t *used)
{
    JsonPut *self = CONTAINER_OF(sink, JsonPut, put.sink);
    Put *put = &self->put;
    Slice line = text_trim(text_first_line(input, used));
    if (!line.len)
        return RECORD_SKIPPED;
    Cell cell = {0};
    int result = json_read_object(&self->reader, line);
    if (result >= 0)
        result = take_key(self, &cell.row);
    if (result >= 0)
        result = put_parse_time(put, take_member(&self->reader, SLICE(TIME_COLUMN)), &cell.time);
    BatchMark mark = batch_mark(&put->batch);
    if (result >= 0)
        result = put_members(self, &cell);
    if (result < 0) {
        batch_rewind(&put->batch, mark);
        return result;
    }
    put_note_record(put, cell.row, cell.time);
    return RECORD_TAKEN;
}

static int finish(Sink *sink)
{
    return put_report_repeats(put_of(sink), KEY_REMEDY);
}

static void close_jsonl(Sink *sink)
{
    JsonPut *self = CONTAINER_OF(sink, JsonPut, put.sink);
    json_reader_free(&self->reader);
    buffer_free(&self->first_name);
    vector_free(&self->key_values);
    put_close(sink);
}

static const SinkOps jsonl_ops = {
    .parse = parse_line, .commit = put_commit, .finish = finish, .close = close_jsonl};

static int open_jsonl(Node *file, Sink **sink)
{
    return put_open(file, &jsonl_ops, sizeof(JsonPut), sink);
}

const BulkFile put_jsonl_file = BULK_FILE(open_jsonl);
