/*
 * What a table should hold, kept in the simplest way: an array with a slot for every cell that a
 * small set of names can make. Versions that are pushed out or expire are removed at once.
 */
#pragma once

#include "engine/table.h"

enum { MODEL_FAMILIES = 3, MODEL_ROWS = 48, MODEL_QUALIFIERS = 40, MODEL_VERSIONS = 5 };

typedef struct ModelVersion {
    int64_t time;
    uint32_t seed; /* stands for the value */
} ModelVersion;

typedef struct ModelCell {
    size_t count;
    ModelVersion versions[MODEL_VERSIONS + 1]; /* newest first */
} ModelCell;

typedef struct ModelFamily {
    bool declared;
    FamilyOptions options;
    ModelCell cells[MODEL_ROWS][MODEL_QUALIFIERS];
} ModelFamily;

typedef struct ModelTable {
    KeyLayout layout;
    ModelFamily families[MODEL_FAMILIES];
} ModelTable;

/* The names ascend with their numbers. */
Slice model_family(size_t family);
Slice model_row(size_t row);
Slice model_qualifier(size_t qualifier);
size_t model_number(Slice name, Slice (*name_of)(size_t number));

/* Sets a cell's `value` and `verbatim`. The value is valid until this thread's next call. */
void model_value(uint32_t seed, Cell *cell);

void model_put(ModelFamily *family, ModelCell *cell, ModelVersion version, int64_t now);
void model_expire(ModelTable *table, int64_t now);

/* Appends what `scan` should yield, as describe_scan() would put it. */
void model_scan(const ModelTable *table, const Scan *scan, Buffer *out);

/* Deletes what `scan` reads, and returns how many rows it touched. */
uint64_t model_delete_matching(ModelTable *table, const Scan *scan);

/* Reads to the end and closes the scanner. Appends an encoding of each cell. */
int describe_scan(Scanner *scanner, bool keys_only, Buffer *out);
