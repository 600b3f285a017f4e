/* A column of values of one type, compressed without loss. */
#pragma once

#include "engine/base/arena.h"
#include "tsdb/point.h"

/*
 * Both return the scale (see decimal.h) at which every value is a decimal: 0 for whole types, and
 * NO_SCALE for strings and for floats that have none.
 */
int values_encode(Buffer *out, ValueType type, const Value *values, size_t count, Arena *scratch);

/* Bad input sets `in->failed`. Strings are put in `arena`. */
int values_decode(Decoder *in, ValueType type, Value *values, size_t count, Arena *arena);
