/* put.tsv: ROW, F:Q, VALUE and maybe TIME, one cell a line. */
#include "engine/base/hash.h"
#include "fs/tables/put/put.h"
#include "fs/tables/table_files.h"
#include "fs/text/tsv.h"
#include "fs/text/words.h"

enum { FIELD_ROW, FIELD_COLUMN, FIELD_VALUE, FIELD_TIME, FIELD_COUNT };

typedef struct TsvPut {
    Put put;
    TsvReader reader;
} TsvPut;

static int parse_column(Put *put, Slice text, Cell *cell)
{
    if (put->view.family.len)
        return put_parse_column(put, text, cell);
    size_t colon = 0;
    while (colon < text.len && text.data[colon] != ':')
        colon++;
    if (colon == text.len)
        return error_set(EINVAL, "%s is not a column; write it as F:Q, and send no header",
                         QUOTE(text));
    cell->family = slice_head(text, colon);
    cell->qualifier = slice_skip(text, colon + 1);
    return put_check_family(put, cell->family);
}

static int parse_line(Sink *sink, Slice input, size_t *used)
{
    Put *put = put_of(sink);
    TsvPut *self = CONTAINER_OF(put, TsvPut, put);
    tsv_read(&self->reader, input, used);
    const Slice *fields = self->reader.fields.items;
    size_t count = self->reader.fields.count;
    while (count > FIELD_COUNT && !fields[count - 1].len) /* a spreadsheet's empty columns */
        count--;
    if (count < FIELD_TIME || count > FIELD_COUNT || !fields[FIELD_ROW].len) {
        if (!text_trim(slice_head(input, *used)).len)
            return RECORD_SKIPPED;
        if (count < FIELD_TIME || count > FIELD_COUNT)
            return error_set(EINVAL,
                             "%zu field%s; a line is ROW, F:Q, VALUE and maybe TIME, between "
                             "tabs, and a tab in one is written \\t",
                             count, count == 1 ? "" : "s");
    }
    Cell cell = {.row = fields[FIELD_ROW], .value = fields[FIELD_VALUE], .time = TIME_AUTO};
    int result = parse_column(put, fields[FIELD_COLUMN], &cell);
    if (result >= 0 && (count > FIELD_TIME || sink->time_length))
        result = put_parse_final_time(put, count > FIELD_TIME ? fields[FIELD_TIME] : SLICE_EMPTY,
                                      &cell.time);
    if (result >= 0)
        result = batch_put(&put->batch, &cell);
    if (result < 0)
        return result;
    if (cell.time != TIME_AUTO) /* without one, a repeat is a new version */
        put_note_record(put, cell.row,
                        (int64_t)(hash_seeded(fields[FIELD_COLUMN], (uint64_t)cell.time) >> 2));
    return RECORD_TAKEN;
}

static int finish(Sink *sink)
{
    return put_report_repeats(put_of(sink), "give each version of a cell its own time, or none");
}

static void close_tsv(Sink *sink)
{
    tsv_reader_free(&CONTAINER_OF(put_of(sink), TsvPut, put)->reader);
    put_close(sink);
}

static const SinkOps tsv_ops = {
    .parse = parse_line, .commit = put_commit, .finish = finish, .close = close_tsv};

static int open_tsv(Node *file, Sink **sink)
{
    return put_open(file, &tsv_ops, sizeof(TsvPut), sink);
}

const BulkFile put_tsv_file = BULK_FILE(open_tsv);
