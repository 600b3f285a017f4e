/* put.csv: one row a record, under a header. */
#include "fs/tables/put/put.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/tables/table_files.h"
#include "fs/text/csv_input.h"

#define NO_FIELD SIZE_MAX

enum { SAMPLED_CELLS = 200 };

typedef struct CsvTarget {
    size_t field;
    Slice family; /* empty if the header leaves the field unnamed */
    Slice qualifier;
} CsvTarget;

typedef struct CsvPut {
    Put put;
    CsvInput input;
    VECTOR(size_t) key_fields;
    SliceList key_values;
    size_t time_field;
    VECTOR(CsvTarget) targets;
} CsvPut;

static CsvPut *csv_put_of(Sink *sink)
{
    return CONTAINER_OF(sink, CsvPut, put.sink);
}

/* ---- The header ---- */

static int find_key_field(CsvPut *self, Slice name, size_t *field)
{
    for (*field = 0; *field < self->input.header.count; ++*field) {
        if (slice_equal(self->input.header.items[*field], name))
            return 0;
    }
    return error_set(EINVAL, "key=: the header has no column %s", QUOTE(name));
}

static bool is_key_field(const CsvPut *self, size_t field)
{
    for (size_t i = 0; i < self->key_fields.count; i++) {
        if (self->key_fields.items[i] == field)
            return true;
    }
    return false;
}

/* A row's cells go to the store in its own order, which saves it sorting them. */
static int compare_targets(const void *first, const void *second)
{
    const CsvTarget *a = first;
    const CsvTarget *b = second;
    int order = slice_compare(a->family, b->family);
    return order ? order : slice_compare(a->qualifier, b->qualifier);
}

static int check_targets(CsvPut *self)
{
    if (!self->targets.count)
        return error_set(EINVAL,
                         "the header has no column but the key, so there is nothing to store");
    vector_sort(&self->targets, compare_targets);
    for (size_t i = 1; i < self->targets.count; i++) {
        const CsvTarget *target = &self->targets.items[i];
        if (target->family.len && compare_targets(target - 1, target) == 0)
            return error_set(EINVAL, "the header names %s twice; rename one",
                             QUOTE(target->qualifier));
    }
    return 0;
}

static int read_header(CsvPut *self)
{
    const SliceList *key = &self->put.view.key;
    int result = 0;
    for (size_t i = 0; i < MAX(key->count, 1) && result >= 0; i++) {
        size_t field = 0;
        result = key->count ? find_key_field(self, key->items[i], &field) : 0;
        vector_push(&self->key_fields, field);
        vector_push(&self->key_values, SLICE_EMPTY);
    }
    self->time_field = NO_FIELD;
    for (size_t field = 0; field < self->input.header.count && result >= 0; field++) {
        Slice name = self->input.header.items[field];
        Cell cell = {0};
        if (is_key_field(self, field))
            continue;
        if (slice_is(name, TIME_COLUMN)) {
            self->time_field = field;
            continue;
        }
        result = name.len ? put_parse_column(&self->put, name, &cell) : 0;
        vector_push(&self->targets, (CsvTarget){field, cell.family, cell.qualifier});
    }
    return result < 0 ? result : check_targets(self);
}

/* ---- Records ---- */

static int put_cells(CsvPut *self, Cell *cell)
{
    const Slice *fields = self->input.reader.fields.items;
    int result = 0;
    for (size_t i = 0; i < self->targets.count && result >= 0; i++) {
        const CsvTarget *target = &self->targets.items[i];
        cell->value = fields[target->field];
        if (!cell->value.len)
            continue;
        if (!target->family.len)
            return error_set(EINVAL, "field %zu has a value, but no name in the header; name it",
                             target->field + 1);
        cell->family = target->family;
        cell->qualifier = target->qualifier;
        result = batch_put(&self->put.batch, cell);
    }
    return result;
}

static int put_row(CsvPut *self)
{
    Put *put = &self->put;
    const Slice *fields = self->input.reader.fields.items;
    for (size_t i = 0; i < self->key_fields.count; i++)
        self->key_values.items[i] = fields[self->key_fields.items[i]];
    Cell cell = {.time = TIME_AUTO};
    int result = put_join_key(put, self->key_values.items, self->key_values.count, &cell.row);
    if (result >= 0 && self->time_field != NO_FIELD)
        result = self->time_field + 1 == self->input.header.count
                     ? put_parse_final_time(put, fields[self->time_field], &cell.time)
                     : put_parse_time(put, fields[self->time_field], &cell.time);
    BatchMark mark = batch_mark(&put->batch);
    if (result >= 0)
        result = put_cells(self, &cell);
    if (result < 0) {
        batch_rewind(&put->batch, mark);
        return result;
    }
    put_note_record(put, cell.row, cell.time);
    return RECORD_TAKEN;
}

static int parse_record(Sink *sink, Slice input, size_t *used)
{
    CsvPut *self = csv_put_of(sink);
    int state = csv_input_next(&self->input, input, used);
    if (state != CSV_ROW)
        return state;
    if (self->input.rows == 1) {
        int result = read_header(self);
        sink->broken = result < 0;
        if (result < 0)
            return result;
    }
    return put_row(self);
}

static size_t measure_record(Sink *sink, Slice input)
{
    return csv_input_measure(&csv_put_of(sink)->input, input);
}

static bool header_has(const CsvPut *self, Slice name)
{
    for (size_t i = 0; i < self->input.header.count; i++) {
        if (slice_equal(self->input.header.items[i], name))
            return true;
    }
    return false;
}

/* Whether the header names the key, a declared family, or a qualifier of the table's first rows. */
static bool names_known_column(const CsvPut *self)
{
    const TableView *view = &self->put.view;
    bool known = header_has(self, view->key.count ? view->key.items[0] : SLICE("row"));
    for (size_t i = 0; i < self->input.header.count && !known; i++) {
        Slice name = self->input.header.items[i];
        Slice family;
        known = slice_cut(&name, ':', &family) && schema_find_family(&view->schema, family);
    }
    Scanner *scanner = NULL;
    if (!known && table_scan(self->put.table, &(Scan){.limit = SAMPLED_CELLS}, &scanner) >= 0) {
        Cell cell;
        for (int i = 0; i < SAMPLED_CELLS && !known && scanner_next(scanner, &cell) > 0; i++)
            known = header_has(self, cell.qualifier);
    }
    scanner_close(scanner);
    return known;
}

static int finish(Sink *sink)
{
    CsvPut *self = csv_put_of(sink);
    if (csv_input_is_lone_header(&self->input) && !names_known_column(self))
        return csv_input_refuse_lone_header(&self->input);
    return put_report_repeats(&self->put, KEY_REMEDY);
}

static void close_csv(Sink *sink)
{
    CsvPut *self = csv_put_of(sink);
    csv_input_free(&self->input);
    vector_free(&self->key_fields);
    vector_free(&self->key_values);
    vector_free(&self->targets);
    put_close(sink);
}

static const SinkOps csv_ops = {
    .parse = parse_record,
    .measure = measure_record,
    .commit = put_commit,
    .finish = finish,
    .close = close_csv,
    .takes_bare_cr = true,
};

static int open_csv(Node *file, Sink **sink)
{
    int result = put_open(file, &csv_ops, sizeof(CsvPut), sink);
    if (result < 0)
        return result;
    csv_put_of(*sink)->input.pad_short = (*sink)->view->pad_short;
    const SliceList *header = &(*sink)->view->header;
    result = csv_input_set_header(&csv_put_of(*sink)->input, header->items, header->count);
    if (result < 0)
        close_csv(*sink);
    return result;
}

const BulkFile put_csv_file = BULK_FILE(open_csv);
