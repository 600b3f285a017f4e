/* The values in a CSV file, which has no types: what they look like, and reading them as one. */
#pragma once

#include "tsdb/ingest.h"

/* What a column's values have looked like. All zeroes is none yet. */
typedef struct Evidence {
    size_t numbers;
    size_t booleans;
    size_t texts;
    bool text_came_first;
    bool has_fraction;
    bool has_negative;
    bool needs_integer;  /* a float would lose digits of some number... */
    bool needs_unsigned; /* ...and so would an integer */
} Evidence;

/* Empty, NA, N/A or null. `text` is trimmed, as it is below. */
bool csv_value_is_missing(Slice text);

/* `decimal_comma` is for files that are not delimited by commas, where 0,5 is a half. */
void evidence_add(Evidence *evidence, Slice text, bool decimal_comma);

/* TYPE_NONE if there has been no value. */
ValueType evidence_type(const Evidence *evidence);

/* Sets the value of `field`, which has its name and its type, but not a string. Unless `may_round`,
 * a whole number that a float would change is refused. */
int csv_value_parse(PointField *field, Slice text, bool decimal_comma, bool may_round);
