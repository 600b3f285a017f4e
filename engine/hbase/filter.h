/* HBase's server-side filters. Each function appends one to a list, all of which must pass. */
#pragma once

#include "engine/scan.h"

/* All zeroes passes everything. */
typedef struct Filters {
    Buffer encoded;
} Filters;

void filters_add_first_cell(Filters *filters);
void filters_add_no_values(Filters *filters);
void filters_add_row_before(Filters *filters, Slice row);

/* Both ends are included; `first` is not empty, and an empty `last` is no bound. */
void filters_add_qualifiers(Filters *filters, Slice first, Slice last);

/* These two pass every row that cellfs's own test would, and as few others as HBase can manage. */
void filters_add_match(Filters *filters, const Pattern *pattern);
void filters_add_condition(Filters *filters, const Condition *condition, bool reverse);

/* Appends the list as the field `id` of a TGet or TScan, unless it is empty. */
void filters_encode(const Filters *filters, Buffer *out, uint8_t id);

void filters_free(Filters *filters);
