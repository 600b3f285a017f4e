/* scan.jsonl: an object for each row, whose values are all strings. */
#include "fs/tables/scan/row_writer.h"
#include "fs/text/json.h"

enum { JSON_EXPANSION = 6, LABELS_KEPT = 64 };

/* `,"F:Q":` for the column that last stood at one place in a row, as it likely will again. */
typedef struct Label {
    Buffer family;
    Buffer qualifier;
    Buffer text;
} Label;

typedef struct JsonWriter {
    RowWriter writer;
    const TableView *view;
    Buffer key_name;
    Buffer opening; /* `{"row":` */
    Buffer name;
    Label labels[LABELS_KEPT];
    size_t members; /* cells in the open record */
} JsonWriter;

static JsonWriter *json_writer_of(RowWriter *writer)
{
    return CONTAINER_OF(writer, JsonWriter, writer);
}

static RowWriter *create(const TableView *view)
{
    JsonWriter *self = NEW(JsonWriter);
    self->view = view;
    key_column_name(view, &self->key_name);
    buffer_append_byte(&self->opening, '{');
    json_append_string(&self->opening, buffer_slice(&self->key_name));
    buffer_append_byte(&self->opening, ':');
    return &self->writer;
}

static void end_record(RowWriter *writer, Buffer *out)
{
    JsonWriter *self = json_writer_of(writer);
    if (self->members)
        buffer_append(out, SLICE("}\n"));
    self->members = 0;
}

static Slice label_of(JsonWriter *self, const Cell *cell)
{
    Label *label = &self->labels[self->members % LABELS_KEPT];
    if (!slice_equal(cell->qualifier, buffer_slice(&label->qualifier)) ||
        !slice_equal(cell->family, buffer_slice(&label->family))) {
        buffer_assign(&label->family, cell->family);
        buffer_assign(&label->qualifier, cell->qualifier);
        column_name(self->view, buffer_slice(&self->key_name), cell->family, cell->qualifier,
                    &self->name);
        buffer_assign(&label->text, SLICE(","));
        json_append_string(&label->text, buffer_slice(&self->name));
        buffer_append_byte(&label->text, ':');
    }
    return buffer_slice(&label->text);
}

static void write_cell(RowWriter *writer, const Cell *cell, Buffer *out)
{
    JsonWriter *self = json_writer_of(writer);
    if (cell->starts_row) {
        end_record(writer, out);
        buffer_append(out, buffer_slice(&self->opening));
        json_append_string(out, cell->row);
        if (self->view->scan.versions > 1) {
            buffer_append(out, SLICE(",\"" TIME_COLUMN "\":"));
            buffer_commit(out,
                          version_name_format(buffer_reserve(out, VERSION_NAME_MAX), cell->time));
        }
    }
    buffer_append(out, label_of(self, cell));
    json_append_string(out, cell->value);
    self->members++;
}

static uint64_t bound(const RowWriter *writer, ScanBound cells)
{
    const JsonWriter *self = CONTAINER_OF(writer, const JsonWriter, writer);
    size_t overhead =
        self->opening.len + sizeof "\"\",\"" TIME_COLUMN "\":,\":\":\"\"}\n" + VERSION_NAME_MAX;
    return cells.bytes * JSON_EXPANSION + cells.cells * overhead;
}

static void destroy(RowWriter *writer)
{
    JsonWriter *self = json_writer_of(writer);
    for (size_t i = 0; i < LABELS_KEPT; i++) {
        buffer_free(&self->labels[i].family);
        buffer_free(&self->labels[i].qualifier);
        buffer_free(&self->labels[i].text);
    }
    buffer_free(&self->key_name);
    buffer_free(&self->opening);
    buffer_free(&self->name);
    free(self);
}

const RowFormat jsonl_row_format = {
    .has_records = true,
    .create = create,
    .write = write_cell,
    .end = end_record,
    .bound = bound,
    .destroy = destroy,
};
