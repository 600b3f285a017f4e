/* Turning a scanner's cells into text. Each format is a RowFormat. */
#pragma once

#include "fs/tables/cell_text.h"
#include "fs/tables/table_view.h"

/* In CSV and JSON Lines: the column that gives a record's cells their time. No family has the
 * empty name, so it clashes with none. */
#define TIME_COLUMN ":time"

typedef struct RowWriter RowWriter;

typedef struct RowFormat {
    /* A record holds a row at one time, so versions must be grouped by time, not by cell. */
    bool has_records;
    RowWriter *(*create)(const TableView *view);
    /* Optional: while RowWriter.surveys, sees every cell before write() sees any. */
    int (*survey)(RowWriter *writer, const Cell *cell);
    /* With survey(): adds what another writer of the same view has surveyed. */
    int (*absorb)(RowWriter *writer, const RowWriter *other);
    /* Optional: comes before each run of cells. */
    void (*begin)(RowWriter *writer, Buffer *out);
    void (*write)(RowWriter *writer, const Cell *cell, Buffer *out);
    /* Optional: comes after each run of cells. */
    void (*end)(RowWriter *writer, Buffer *out);
    /* The most bytes that so many cells can become. */
    uint64_t (*bound)(const RowWriter *writer, ScanBound cells);
    void (*destroy)(RowWriter *writer);
} RowFormat;

struct RowWriter {
    bool surveys;
    size_t columns_found; /* by the survey, so far */
};

extern const RowFormat tsv_row_format;
extern const RowFormat csv_row_format;
extern const RowFormat jsonl_row_format;

/* One line of scan.tsv. */
void tsv_append_cell(Buffer *out, const Cell *cell, VersionNamer *namer);

/* The name of the key's column: "row", or what key= gives. */
void key_column_name(const TableView *view, Buffer *name);

/* "F:Q", or "Q" where that would be read back as the same column. */
void column_name(const TableView *view, Slice key_name, Slice family, Slice qualifier,
                 Buffer *name);
