/*
 * The distinct qualifiers in some data, if they are few. Each SSTable keeps its set, so that a
 * reader who needs all column names (for a CSV header) can tell when it has met the last.
 */
#pragma once

#include "engine/base/coding.h"

/* All zeroes is an empty set. */
typedef struct QualifierSet {
    VECTOR(Buffer) members; /* sorted */
    size_t expected;        /* rows tend to repeat one another, so this is likely to come next */
    size_t bytes;
    bool too_many; /* then the members mean nothing */
} QualifierSet;

void qualifier_set_add(QualifierSet *set, Slice qualifier);

/* Each with a varint length, after their count; nothing at all if they are too many. */
void qualifier_set_encode(const QualifierSet *set, Buffer *out);
void qualifier_set_add_encoded(QualifierSet *set, Slice encoded);

void qualifier_set_free(QualifierSet *set);
