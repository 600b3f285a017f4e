/*
 * raw/M.csv, written. A column's role comes from the view, or from what the measurement already
 * has, or failing those from its values: its first, and the rest that came in the same write.
 */
#include "fs/series/input/csv_values.h"
#include "fs/series/input/import.h"
#include "fs/text/csv_input.h"
#include "fs/text/number.h"
#include "fs/text/words.h"

typedef enum Role { ROLE_UNDECIDED, ROLE_UNNAMED, ROLE_TIME, ROLE_TAG, ROLE_FIELD } Role;

typedef struct CsvColumn {
    Role role;
    Slice name; /* of the tag or field */
    ValueType type;
    bool type_given;
} CsvColumn;

typedef struct CsvImport {
    PointImport import;
    CsvInput input;
    Description known; /* the measurement when the file was opened */
    bool texts_are_tags;
    DecimalMark mark;
    VECTOR(CsvColumn) columns;
    size_t time_column;
    size_t undecided;
    Buffer spelling;
} CsvImport;

static CsvImport *csv_import_of(Sink *sink)
{
    return CONTAINER_OF(sink, CsvImport, import.sink);
}

/* ---- The header ---- */

static int find_column(CsvImport *self, const char *option, Slice name, CsvColumn **column)
{
    for (size_t i = 0; i < self->columns.count; i++) {
        *column = &self->columns.items[i];
        if (!slice_equal(self->input.header.items[i], name))
            continue;
        if ((*column)->role != ROLE_UNDECIDED)
            return error_set(EINVAL, "%s=: the column %s has another role already", option,
                             QUOTE(name));
        return 0;
    }
    return error_set(EINVAL, "%s=: the header has no column %s", option, QUOTE(name));
}

static bool find_named_time(const CsvInput *input, size_t *column)
{
    static const char *const names[] = {"time", "timestamp", "date"};
    for (size_t name = 0; name < COUNT_OF(names); name++)
        for (*column = 0; *column < input->header.count; ++*column)
            if (text_is_any_case(input->header.items[*column], names[name]))
                return true;
    return false;
}

static size_t usual_time_column(const CsvInput *input)
{
    size_t named;
    if (find_named_time(input, &named))
        return named;
    size_t first = 0; /* but not an unnamed column that is empty: a spreadsheet's margin */
    while (first + 1 < input->header.count && !input->header.items[first].len &&
           !text_trim(input->reader.fields.items[first]).len)
        first++;
    return first;
}

static int apply_view(CsvImport *self)
{
    const SeriesView *view = &self->import.view;
    CsvColumn *column = &self->columns.items[usual_time_column(&self->input)];
    int result = view->time_column.len ? find_column(self, "time", view->time_column, &column) : 0;
    column->role = ROLE_TIME;
    self->time_column = (size_t)(column - self->columns.items);
    for (size_t i = 0; result >= 0 && i < view->tag_columns.count; i++) {
        result = find_column(self, "tags", view->tag_columns.items[i], &column);
        column->role = ROLE_TAG;
    }
    for (size_t i = 0; result >= 0 && i < view->types.count; i++) {
        result = find_column(self, "types", view->types.items[i].column, &column);
        *column = (CsvColumn){ROLE_FIELD, column->name, view->types.items[i].type, true};
    }
    return result;
}

static const FieldDescription *known_field(const Description *known, Slice name)
{
    if (!known->fields.count)
        return NULL;
    return bsearch(&name, known->fields.items, known->fields.count, sizeof(FieldDescription),
                   slice_order);
}

static bool is_known_tag(const Description *known, Slice name)
{
    return known->tags.count && bsearch(&name, known->tags.items, known->tags.count,
                                        sizeof(TagDescription), slice_order);
}

/* "tag.NAME" and "field.time" are how a read writes names that clash. */
static void apply_known(CsvImport *self, CsvColumn *column)
{
    if (slice_is(column->name, "field.time"))
        column->name = SLICE("time");
    const FieldDescription *field = known_field(&self->known, column->name);
    if (!field && column->role != ROLE_FIELD && slice_starts_with(column->name, SLICE("tag."))) {
        column->name = slice_skip(column->name, strlen("tag."));
        column->role = column->role == ROLE_TIME ? ROLE_TIME : ROLE_TAG;
    }
    if (column->role != ROLE_UNDECIDED)
        return;
    if (field)
        *column = (CsvColumn){ROLE_FIELD, column->name, field->type, false};
    else if (!self->import.view.names_tags && is_known_tag(&self->known, column->name))
        column->role = ROLE_TAG;
    else if (!column->name.len)
        column->role = ROLE_UNNAMED;
    self->undecided += column->role == ROLE_UNDECIDED;
}

/* 2024, 20240131, 202401310930 or 20240131093000. */
static bool is_packed_date(Slice text, uint64_t number)
{
    if (text.len == 4)
        return number >= 1678 && number <= 2261;
    if (text.len != 8 && text.len != 12 && text.len != 14)
        return false;
    for (size_t len = text.len; len > 8; len--)
        number /= 10;
    return number >= 19000000 && number < 21000000 &&
           g_date_valid_dmy((GDateDay)(number % 100), (GDateMonth)(number / 100 % 100),
                            (GDateYear)(number / 10000));
}

/* As an epoch number, such a date would be a moment into 1970. */
static int check_not_a_date(const CsvImport *self)
{
    enum { YEAR_1955 = 20090, YEAR_2120 = 80355 };
    Slice text = text_trim(self->input.reader.fields.items[self->time_column]);
    uint64_t number;
    if (self->import.view.view.times.unit || !unsigned_parse(text, &number))
        return 0;
    bool is_serial = number >= YEAR_1955 && number <= YEAR_2120;
    if (!is_serial && !is_packed_date(text, number))
        return 0;
    return error_set(EINVAL,
                     "the time %s looks like %s; save it as 2024-01-31, or name its unit with "
                     "precision=",
                     QUOTE(text),
                     is_serial ? "a spreadsheet's number for a date"
                               : "a year, or a date without dashes");
}

/* `input` starts with the first row. */
static int read_header(CsvImport *self, Slice input)
{
    if (self->input.reader.delimiter == ';')
        self->mark = csv_has_decimal_comma(input) ? MARK_COMMA : MARK_EITHER;
    for (size_t i = 0; i < self->input.header.count; i++)
        vector_push(&self->columns, (CsvColumn){.name = self->input.header.items[i]});
    int result = apply_view(self);
    for (size_t i = 0; result >= 0 && i < self->columns.count; i++)
        apply_known(self, &self->columns.items[i]);
    return result < 0 ? result : check_not_a_date(self);
}

/* ---- Deciding by values ---- */

static void weigh_row(const CsvImport *self, const CsvReader *row, Evidence *evidence)
{
    for (size_t i = 0; i < MIN(row->fields.count, self->columns.count); i++) {
        Slice text = text_trim(row->fields.items[i]);
        if (self->columns.items[i].role == ROLE_UNDECIDED &&
            !slice_equal(text, self->input.header.items[i]))
            evidence_add(&evidence[i], text, self->mark);
    }
}

static bool has_value_to_place(const CsvImport *self)
{
    for (size_t i = 0; i < self->columns.count; i++)
        if (self->columns.items[i].role == ROLE_UNDECIDED &&
            !csv_value_is_missing(text_trim(self->input.reader.fields.items[i])))
            return true;
    return false;
}

static int check_has_field(const CsvImport *self)
{
    for (size_t i = 0; i < self->columns.count; i++)
        if (self->columns.items[i].role == ROLE_FIELD ||
            self->columns.items[i].role == ROLE_UNDECIDED)
            return 0;
    return error_set(EINVAL, "no column holds numbers, so there is no field to store; for a column "
                             "of text, use types=COLUMN:string");
}

/* `later` is the input after the latest row. */
static void decide_columns(CsvImport *self, Slice later)
{
    Evidence *evidence = NEW_ARRAY(Evidence, self->columns.count);
    for (size_t i = 0; i < self->columns.count; i++)
        evidence_add(&evidence[i], text_trim(self->input.reader.fields.items[i]), self->mark);
    CsvReader ahead = {.delimiter = self->input.reader.delimiter};
    for (size_t used; later.len && csv_read(&ahead, later, &used) > 0;
         later = slice_skip(later, used))
        weigh_row(self, &ahead, evidence);
    csv_reader_free(&ahead);

    for (size_t i = 0; i < self->columns.count; i++) {
        CsvColumn *column = &self->columns.items[i];
        ValueType type = evidence_type(&evidence[i]);
        if (column->role != ROLE_UNDECIDED || type == TYPE_NONE)
            continue;
        column->role = type == TYPE_STRING && self->texts_are_tags ? ROLE_TAG : ROLE_FIELD;
        column->type = type;
        self->undecided--;
    }
    free(evidence);
}

/* ---- Rows ---- */

/* Files differ in their columns, so a series is spelled with the names of its tags too. */
static void start_point(CsvImport *self)
{
    PointImport *import = &self->import;
    const Slice *texts = self->input.reader.fields.items;
    self->spelling.len = 0;
    for (size_t i = 0; i < self->columns.count; i++) {
        if (self->columns.items[i].role == ROLE_TAG) {
            encode_slice(&self->spelling, self->columns.items[i].name);
            encode_slice(&self->spelling, texts[i]);
        }
    }
    import_start_point(import, buffer_slice(&self->spelling));
    for (size_t i = 0; !import->recalled && i < self->columns.count; i++)
        if (self->columns.items[i].role == ROLE_TAG && text_trim(texts[i]).len)
            vector_push(&import->tags, (Tag){self->columns.items[i].name, text_trim(texts[i])});
}

static int read_field(CsvImport *self, size_t position)
{
    const CsvColumn *column = &self->columns.items[position];
    PointField field = {column->name, column->type, {0}, self->input.reader.fields.items[position]};
    Slice text = text_trim(field.text);
    if (column->role == ROLE_UNNAMED && text.len)
        return error_set(EINVAL, "field %zu has a value, but no name in the header; name it",
                         position + 1);
    if (column->role != ROLE_FIELD ||
        (field.type == TYPE_STRING ? !field.text.len : csv_value_is_missing(text)))
        return 0;
    int result = field.type == TYPE_STRING
                     ? 0
                     : csv_value_parse(&field, text, self->mark, column->type_given);
    vector_push(&self->import.fields, field);
    return result;
}

static int read_row(CsvImport *self)
{
    PointImport *import = &self->import;
    Slice text = text_trim(self->input.reader.fields.items[self->time_column]);
    int64_t time;
    int result =
        self->time_column + 1 == self->columns.count ? sink_check_cut(&import->sink, text.len) : 0;
    if (result >= 0 && (result = import_time_of_text(import, text, &time)) < 0)
        return error_wrap(result, "the column %s, which holds the time unless time= names another",
                          QUOTE(self->input.header.items[self->time_column]));
    start_point(self);
    for (size_t i = 0; result >= 0 && i < self->columns.count; i++)
        result = read_field(self, i);
    if (result < 0)
        return result;
    return import->fields.count ? import_finish_point(import, &time) : RECORD_SKIPPED;
}

static int parse_record(Sink *sink, Slice input, size_t *used)
{
    CsvImport *self = csv_import_of(sink);
    int state = csv_input_next(&self->input, input, used);
    if (state != CSV_ROW)
        return state;
    bool is_first = !self->columns.count;
    int result = is_first ? read_header(self, input) : 0;
    bool decides = result >= 0 && self->undecided && (is_first || has_value_to_place(self));
    if (decides)
        decide_columns(self, slice_skip(input, *used));
    if (result >= 0 && (is_first || decides))
        result = check_has_field(self);
    sink->broken = result < 0;
    return result < 0 ? result : read_row(self);
}

static size_t measure_record(Sink *sink, Slice input)
{
    return csv_input_measure(&csv_import_of(sink)->input, input);
}

static bool names_known_column(const CsvImport *self)
{
    for (size_t i = 0; i < self->input.header.count; i++) {
        Slice name = self->input.header.items[i];
        if (known_field(&self->known, name) || is_known_tag(&self->known, name))
            return true;
    }
    return find_named_time(&self->input, &(size_t){0});
}

static int finish(Sink *sink)
{
    CsvImport *self = csv_import_of(sink);
    if (csv_input_is_lone_header(&self->input) && !names_known_column(self))
        return csv_input_refuse_lone_header(&self->input);
    return import_finish(sink);
}

static void close_csv(Sink *sink)
{
    CsvImport *self = csv_import_of(sink);
    csv_input_free(&self->input);
    description_free(&self->known);
    vector_free(&self->columns);
    buffer_free(&self->spelling);
    import_close(sink);
}

static const SinkOps csv_ops = {
    .parse = parse_record,
    .measure = measure_record,
    .commit = import_commit,
    .finish = finish,
    .close = close_csv,
    .takes_bare_cr = true,
};

int csv_import_open(Node *file, Slice measurement, Sink **sink)
{
    Buffer dialect = {0};
    buffer_append(&dialect, SLICE("csv "));
    buffer_append(&dialect, measurement);
    int result = import_open(file, &csv_ops, sizeof(CsvImport), buffer_slice(&dialect), sink);
    buffer_free(&dialect);
    if (result < 0)
        return result;
    CsvImport *self = csv_import_of(*sink);
    SeriesView *view = &self->import.view;
    self->import.measurement = view_keep(&view->view, measurement);
    self->import.remedy =
        "to keep them apart, name the columns that tell them apart with tags=A,B, "
        "or a finer time with time=";
    self->texts_are_tags =
        !database_describe(view->database, measurement, &self->known) && !view->names_tags;
    self->input.pad_short = view->view.pad_short;
    result = csv_input_set_header(&self->input, view->view.header.items, view->view.header.count);
    if (result < 0)
        close_csv(*sink);
    return result;
}
