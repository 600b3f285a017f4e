/* A query as a file. A Format turns its rows into text; output.c has the table of them. */
#pragma once

#include "fs/files/generated.h"
#include "fs/series/series_view.h"
#include "fs/text/number.h"
#include "fs/text/real.h"

typedef struct Format Format;

typedef struct TextSpan {
    uint32_t start;
    uint32_t stop; /* 0 if there is none yet */
} TextSpan;

/* A format that needs more state embeds this, first, and says so in its `size`. */
typedef struct Output {
    Source source;
    Waker waker;
    const Format *format;
    SeriesView view;
    Query *query;
    const Heading *heading;
    bool begun;
    uint64_t rows; /* so far */

    /* What the format's describe_column() gave. */
    Buffer column_texts;
    VECTOR(TextSpan) columns;

    /* What its describe_group() gave, for as many groups as fit. */
    Buffer group_texts;
    TextSpan *groups;
    size_t group_bytes_max;
    Slice *tag_values;
    Buffer latest_group_text;
    int64_t latest_group;

    int64_t latest_time;
    size_t time_length;
    char time_text[TIME_TEXT_MAX];
} Output;

/* Only `extension` and `row` are needed. */
struct Format {
    const char *extension;
    bool only_last; /* it is only under last/ */
    size_t size;    /* of the structure that embeds Output */
    /* May change what the query asks for, before it is opened. */
    void (*prepare)(SeriesView *view);
    /* These two append the text that every row of a group, or value of a column, has. */
    int (*describe_group)(const Output *output, const Slice *tag_values, Buffer *out);
    int (*describe_column)(const Output *output, const ResultColumn *column, Buffer *out);
    /* Before the first row, and with follow=yes again whenever the heading may have changed. */
    int (*begin)(Output *output, Buffer *out);
    int (*row)(Output *output, const Row *row, Buffer *out);
    /* After the last row, and with follow=yes whenever it has caught up. */
    int (*finish)(Output *output, Buffer *out);
    void (*close)(Output *output);
    /* No less than the bytes that this many rows make. Without it, the size is taken to be small.
     */
    uint64_t (*bound)(const Output *output, uint64_t rows);
};

extern const Format csv_format;
extern const Format line_protocol_format;
extern const Format json_lines_format;
extern const Format prometheus_format;
extern const Format svg_format;
extern const Format plot_format;
extern const Format explain_format;

/* NULL if there is none. */
const Format *format_find(Slice extension);

/* Reads the view of `file`, and opens the query. */
int output_open(Node *file, const Format *format, Reading reading, Slice tier, Slice measurement,
                Source **source);

/* ---- For formats ---- */

/* Valid until the next call. */
int output_group_text(Output *output, uint32_t group, Slice *text);

static inline Slice output_column_text(const Output *output, size_t column)
{
    TextSpan span = output->columns.items[column];
    return slice_between(output->column_texts.data + span.start,
                         output->column_texts.data + span.stop);
}

/* As epoch= says. Returns the end, and may write anywhere in TIME_TEXT_MAX bytes. */
char *output_time(Output *output, char *to, int64_t time);

/* A time as a number of some unit, rounded down. */
static inline char *output_epoch(char *to, int64_t time, TimeUnit unit)
{
    return integer_format(to, unit > UNIT_NANOSECOND ? floor_divide(time, unit) : time);
}

/* Any type but a string. Returns the end, and may write anywhere in REAL_ROOM bytes. */
static inline char *output_number(char *to, ValueType type, Value value)
{
    if (type == TYPE_INTEGER)
        return integer_format(to, value.integer);
    if (type == TYPE_FLOAT)
        return real_format(to, value.real);
    return type == TYPE_BOOLEAN ? stpcpy(to, value.bits ? "true" : "false")
                                : unsigned_format(to, value.bits);
}

/* Appends a name for where times, tags and columns share one set: tag.NAME or field.time in a
 * clash. */
void output_tag_name(const Output *output, const ResultTag *tag, Buffer *out);
Slice output_column_name(const ResultColumn *column);

/* A Format.bound() for formats that write a byte of text as at most `growth` bytes. `named` is
 * whether each row has the names too, and `lines` how many times it has its tags and its time. */
uint64_t output_bound(const Output *output, uint64_t rows, size_t growth, bool named, size_t lines);
