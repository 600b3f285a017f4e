/*
 * scan.csv. Its header names every column, so unless columns= names them, the cells are surveyed
 * first. When following, a header is written again whenever there are new columns.
 */
#include "engine/base/arena.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/text/csv.h"

enum {
    COLUMN_COUNT_MAX = CSV_FIELD_MAX - 2,
    COLUMN_BYTES_MAX = 64 << 20,
    GUESSED_SPARSITY = 64, /* empty fields for each cell, until the survey has told */
};

typedef struct CsvColumn {
    Slice family;
    Slice qualifier;
    size_t position; /* among the fields, where columns= has set the order */
} CsvColumn;

typedef struct CsvWriter {
    RowWriter writer;
    const TableView *view;
    VECTOR(CsvColumn) columns; /* in the order in which a row's cells come */
    Arena names;
    bool header_due;
    size_t next; /* the column after that of the latest cell */
    bool in_record;
    bool record_due; /* a row has begun, but none of its cells has yet had a column */

    Buffer *held; /* by position: a record's fields, if they come in another order */

    bool surveyed;
} CsvWriter;

static CsvWriter *csv_writer_of(RowWriter *writer)
{
    return CONTAINER_OF(writer, CsvWriter, writer);
}

static int compare_column(const CsvColumn *column, const Cell *cell)
{
    int order = slice_compare(column->family, cell->family);
    return order ? order : slice_compare(column->qualifier, cell->qualifier);
}

HOT_INLINE bool is_column(const CsvWriter *self, size_t index, const Cell *cell)
{
    return index < self->columns.count &&
           slice_equal(self->columns.items[index].qualifier, cell->qualifier) &&
           slice_equal(self->columns.items[index].family, cell->family);
}

/* The first column from `low` on that is not before the cell's. */
static size_t search_column(const CsvWriter *self, size_t low, const Cell *cell)
{
    for (size_t high = self->columns.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_column(&self->columns.items[middle], cell) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sets `next` past the cell's column, adding that if it is new. */
static int add_column(CsvWriter *self, const Cell *cell)
{
    size_t index = search_column(self, self->next, cell);
    self->next = index + 1;
    if (is_column(self, index, cell))
        return 0;
    if (self->columns.count == COLUMN_COUNT_MAX || self->names.bytes > COLUMN_BYTES_MAX)
        return error_set(E2BIG, "there are too many columns for CSV; read scan.tsv or scan.jsonl");
    bool same_family = index && slice_equal(self->columns.items[index - 1].family, cell->family);
    CsvColumn column = {same_family ? self->columns.items[index - 1].family
                                    : arena_copy(&self->names, cell->family),
                        arena_copy(&self->names, cell->qualifier), self->columns.count};
    vector_insert(&self->columns, index, column);
    self->header_due = true;
    self->writer.columns_found++;
    return 0;
}

static int survey(RowWriter *writer, const Cell *cell)
{
    CsvWriter *self = csv_writer_of(writer);
    if (cell->starts_row)
        self->next = 0;
    if (!is_column(self, self->next, cell))
        return add_column(self, cell);
    self->next++;
    return 0;
}

static int absorb(RowWriter *writer, const RowWriter *other_writer)
{
    CsvWriter *self = csv_writer_of(writer);
    const CsvWriter *other = CONTAINER_OF(other_writer, const CsvWriter, writer);
    self->next = 0;
    int result = 0;
    for (size_t i = 0; i < other->columns.count && result >= 0; i++) {
        const CsvColumn *column = &other->columns.items[i];
        result =
            add_column(self, &(Cell){.family = column->family, .qualifier = column->qualifier});
    }
    return result;
}

static RowWriter *create(const TableView *view)
{
    CsvWriter *self = NEW(CsvWriter);
    self->view = view;
    self->header_due = !view->view.follow;
    self->writer.surveys = !view->columns.count;
    for (size_t i = 0; i < view->columns.count; i++)
        self->writer.surveys |= view->columns.items[i].whole_family;
    bool in_order = true;
    for (size_t i = 0; i < view->columns.count && !self->writer.surveys; i++) {
        const Column *named = &view->columns.items[i];
        self->next = 0;
        add_column(self, &(Cell){.family = named->family, .qualifier = named->qualifier});
        in_order &= self->next == self->columns.count;
    }
    if (!in_order)
        self->held = NEW_ARRAY(Buffer, self->columns.count);
    return &self->writer;
}

static void write_held(CsvWriter *self, Buffer *out)
{
    for (size_t i = 0; i < self->columns.count; i++) {
        buffer_append_byte(out, ',');
        buffer_append(out, buffer_slice(&self->held[i]));
        self->held[i].len = 0;
    }
    self->next = self->columns.count;
}

static inline void write_commas(Buffer *out, size_t count)
{
    char *to = buffer_reserve(out, count + 8);
    memset(to, ',', 8);
    if (count > 8)
        memset(to, ',', count);
    out->len += count;
}

/* Moves on to a column, and returns where its field goes. */
static inline Buffer *start_field(CsvWriter *self, size_t index, Buffer *out)
{
    if (self->held)
        out = &self->held[self->columns.items[index].position];
    else
        write_commas(out, index + 1 - self->next);
    self->next = index + 1;
    return out;
}

static void end_record(RowWriter *writer, Buffer *out)
{
    CsvWriter *self = csv_writer_of(writer);
    if (!self->in_record)
        return;
    if (self->held)
        write_held(self, out);
    write_commas(out, self->columns.count - self->next);
    buffer_append_byte(out, '\n');
    self->in_record = false;
}

static void start_record(CsvWriter *self, Slice key, Buffer *out)
{
    end_record(&self->writer, out);
    csv_append_field(out, key);
    self->in_record = true;
    self->next = 0;
}

static void write_header(RowWriter *writer, Buffer *out)
{
    CsvWriter *self = csv_writer_of(writer);
    self->surveyed = writer->surveys;
    if (!self->header_due)
        return;
    self->header_due = false;
    Buffer key_name = {0};
    Buffer name = {0};
    key_column_name(self->view, &key_name);
    start_record(self, buffer_slice(&key_name), out);
    if (self->view->scan.versions > 1)
        buffer_append(out, SLICE("," TIME_COLUMN));
    for (size_t i = 0; i < self->columns.count; i++) {
        const CsvColumn *column = &self->columns.items[i];
        column_name(self->view, buffer_slice(&key_name), column->family, column->qualifier, &name);
        csv_append_name(start_field(self, i, out), buffer_slice(&name));
    }
    end_record(writer, out);
    buffer_free(&name);
    buffer_free(&key_name);
}

__attribute__((noinline)) static void write_any_cell(CsvWriter *self, const Cell *cell, Buffer *out)
{
    self->record_due |= cell->starts_row;
    size_t index = self->record_due ? 0 : self->next;
    if (!is_column(self, index, cell)) {
        index = search_column(self, index, cell);
        /* A store with no snapshots may have gained the column since the survey, which stands for
         * the time of the read. */
        if (!is_column(self, index, cell))
            return;
    }
    if (self->record_due) {
        self->record_due = false;
        start_record(self, cell->row, out);
        if (self->view->scan.versions > 1) {
            buffer_append_byte(out, ',');
            buffer_commit(out,
                          version_name_format(buffer_reserve(out, VERSION_NAME_MAX), cell->time));
        }
    }
    csv_append_field(start_field(self, index, out), cell->value);
}

/* Most cells are plain text for the next field of a record. */
static void write_cell(RowWriter *writer, const Cell *cell, Buffer *out)
{
    CsvWriter *self = csv_writer_of(writer);
    if (cell->starts_row || self->record_due || self->held || !is_column(self, self->next, cell) ||
        !csv_is_plain(cell->value)) {
        write_any_cell(self, cell, out);
        return;
    }
    self->next++;
    char *to = buffer_reserve(out, cell->value.len + 1);
    *to = ',';
    buffer_commit(out, bytes_copy(to + 1, cell->value));
}

static uint64_t bound(const RowWriter *writer, ScanBound cells)
{
    const CsvWriter *self = CONTAINER_OF(writer, const CsvWriter, writer);
    uint64_t width = writer->surveys && !self->surveyed ? GUESSED_SPARSITY : self->columns.count;
    uint64_t header = 2 * self->names.bytes + width * 2 * SCHEMA_NAME_MAX + KEY_MAX;
    size_t time = self->view->scan.versions > 1 ? VERSION_NAME_MAX : 0;
    return header + 2 * cells.bytes + cells.cells * (width + time + sizeof "\"\"\"\"\n");
}

static void destroy(RowWriter *writer)
{
    CsvWriter *self = csv_writer_of(writer);
    for (size_t i = 0; self->held && i < self->columns.count; i++)
        buffer_free(&self->held[i]);
    free(self->held);
    vector_free(&self->columns);
    arena_free(&self->names);
    free(self);
}

const RowFormat csv_row_format = {
    .has_records = true,
    .create = create,
    .survey = survey,
    .absorb = absorb,
    .begin = write_header,
    .write = write_cell,
    .end = end_record,
    .bound = bound,
    .destroy = destroy,
};
