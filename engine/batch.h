/*
 * A batch: changes to one table, applied in order and all or none. (On HBase, each row's are.)
 *
 * A delete affects only what was written before it. To delete one version of a cell, see
 * table_delete_versions().
 */
#pragma once

#include "engine/base/buffer.h"
#include "engine/cell.h"

enum { BATCH_BYTES_MAX = 1 << 30 };

typedef enum MutationKind {
    MUTATION_DELETE_FAMILY, /* every cell that a row has in one family */
    MUTATION_DELETE_CELL,   /* every version of one cell */
    MUTATION_PUT,
} MutationKind;

typedef struct Mutation {
    MutationKind kind;
    Cell cell;
} Mutation;

typedef struct BatchFamily {
    uint8_t len;
    char name[SCHEMA_NAME_MAX];
} BatchFamily;

static inline Slice batch_family_name(const BatchFamily *family)
{
    return (Slice){family->name, family->len};
}

/* All zeroes is an empty batch. It copies what it is given. */
typedef struct Batch {
    Buffer records; /* see record.h */
    size_t count;
    VECTOR(BatchFamily) families; /* those that the records name, by index */
    /* A nearly full disk takes it too: store_reserve() admitted it, or it serves to free space. */
    bool reserved;
    /* After a write: the time that the last put with TIME_AUTO was given. */
    int64_t assigned_time;
} Batch;

/* A point to go back to, so that a record that turns out bad leaves no fragment. */
typedef struct BatchMark {
    size_t bytes;
    size_t count;
    size_t families;
} BatchMark;

/* These refuse what passes a limit, leaving the batch as it was. */
int batch_put(Batch *batch, const Cell *cell);
int batch_delete_cell(Batch *batch, Slice row, Slice family, Slice qualifier);
int batch_delete_family(Batch *batch, Slice row, Slice family);
int batch_add(Batch *batch, const Mutation *mutation);

static inline BatchMark batch_mark(const Batch *batch)
{
    return (BatchMark){batch->records.len, batch->count, batch->families.count};
}

void batch_rewind(Batch *batch, BatchMark mark);

/* Reads the mutation at `*position`, which starts at 0, and moves on; false at the end. */
bool batch_next(const Batch *batch, size_t *position, Mutation *mutation);

/* Empties the batch and keeps its memory. A batch is written once, then cleared or freed. */
void batch_clear(Batch *batch);
void batch_free(Batch *batch);
