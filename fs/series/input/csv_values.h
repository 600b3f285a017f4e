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

/* What parts a number from its decimals. Only a file delimited by semicolons may use a comma. */
typedef enum DecimalMark {
    MARK_POINT,
    MARK_EITHER,
    MARK_COMMA, /* it does, so 1.200 may be 1200, and is refused */
} DecimalMark;

bool csv_has_decimal_comma(Slice text);

/* Empty, NA, N/A or null. `text` is trimmed, as it is below. */
bool csv_value_is_missing(Slice text);

void evidence_add(Evidence *evidence, Slice text, DecimalMark mark);

/* TYPE_NONE if there has been no value. */
ValueType evidence_type(const Evidence *evidence);

/* Sets the value of `field`, which has its name and its type, but not a string. Unless `may_round`,
 * a whole number that a float would change is refused. */
int csv_value_parse(PointField *field, Slice text, DecimalMark mark, bool may_round);
