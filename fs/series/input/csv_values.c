#include "fs/series/input/csv_values.h"

#include "fs/series/series_view.h"
#include "fs/text/real.h"
#include "fs/text/words.h"

bool csv_value_is_missing(Slice text)
{
    if (!text.len || (*text.data | 0x20) != 'n')
        return !text.len;
    return text_is_any_case(text, "NA") || text_is_any_case(text, "N/A") ||
           text_is_any_case(text, "null");
}

enum { NUMBER_BYTES_MAX = 64 };

bool csv_has_decimal_comma(Slice text)
{
    for (size_t i = 1; i + 1 < text.len; i++)
        if (text.data[i] == ',' && g_ascii_isdigit(text.data[i - 1]) &&
            g_ascii_isdigit(text.data[i + 1]))
            return true;
    return false;
}

static bool may_have_thousands_point(Slice text)
{
    text_take(&text, '-');
    Slice thousands = text_take_digits(&text);
    return thousands.len && thousands.len <= 3 && *thousands.data != '0' && text_take(&text, '.') &&
           text_take_digits(&text).len == 3 && !text.len;
}

/* `text`, or a copy in `room` with a point for its comma. */
static Slice with_decimal_point(Slice text, DecimalMark mark, char room[NUMBER_BYTES_MAX])
{
    const char *comma = mark != MARK_POINT && text.len <= NUMBER_BYTES_MAX
                            ? memchr(text.data, ',', text.len)
                            : NULL;
    if (!comma)
        return text;
    memcpy(room, text.data, text.len);
    room[comma - text.data] = '.';
    return (Slice){room, text.len};
}

static bool scan_whole_text(Slice text, Numeral *numeral)
{
    return numeral_scan(text, numeral) && numeral->text.len == text.len;
}

/* Whether a whole number, as a float, would print as other digits. */
static bool loses_digits(const Numeral *numeral)
{
    if (!numeral->whole || numeral->digit_count <= 15)
        return false;
    char printed[REAL_ROOM];
    Slice digits = slice_skip(numeral->text, numeral->text.len - numeral->digit_count);
    return !slice_equal(digits,
                        slice_between(printed, real_format(printed, fabs(numeral_real(numeral)))));
}

/* ---- Evidence ---- */

/* Such as 1,234.5, $12 or 40%. To take one for text would quietly make a tag of a measured value,
 * so it counts as a number, and is refused as one. */
static bool is_dressed_number(Slice text)
{
    static const char *const dress[] = {"%", "$", "€", "£", "¥",      ",",
                                        "'", "(", ")", "−", "\u00a0", "\u202f"};
    size_t digits = 0;
    size_t dressings = 0;
    while (text.len) {
        size_t len = text_take_digits(&text).len;
        digits += len;
        if (len || text_take(&text, '.') || text_take(&text, ' ') ||
            (!digits && text_take(&text, '-')))
            continue;
        size_t kind = 0;
        while (kind < COUNT_OF(dress) && !slice_starts_with(text, slice_of(dress[kind])))
            kind++;
        if (kind == COUNT_OF(dress))
            return false;
        text = slice_skip(text, strlen(dress[kind]));
        dressings++;
    }
    return digits && dressings;
}

/* False if it is better kept as text: a code such as 007, or too long for any type. */
static bool add_numeral(Evidence *evidence, const Numeral *numeral)
{
    int64_t integer;
    uint64_t number;
    if (numeral->whole && numeral->digit_count > 1 && numeral->text.data[0] == '0')
        return false;
    if (loses_digits(numeral)) {
        bool is_integer = numeral_integer(numeral, &integer);
        if (!is_integer && !numeral_unsigned(numeral, &number))
            return false;
        evidence->needs_integer = true;
        evidence->needs_unsigned |= !is_integer;
    }
    evidence->has_fraction |= !numeral->whole;
    evidence->has_negative |= numeral->negative;
    return true;
}

void evidence_add(Evidence *evidence, Slice text, DecimalMark mark)
{
    if (csv_value_is_missing(text))
        return;
    char room[NUMBER_BYTES_MAX];
    Numeral numeral;
    Value value;
    if (scan_whole_text(with_decimal_point(text, mark, room), &numeral)
            ? add_numeral(evidence, &numeral)
            : real_parse(text, &value.real) || is_dressed_number(text)) {
        evidence->numbers++;
    } else if (text.len > 1 && boolean_parse(text, &value)) {
        evidence->booleans++;
    } else {
        evidence->text_came_first |= !evidence->numbers && !evidence->booleans;
        evidence->texts++;
    }
}

/* A column is what most of it is, so that one bad value is refused rather than changing it. */
ValueType evidence_type(const Evidence *evidence)
{
    size_t typed = MAX(evidence->numbers, evidence->booleans);
    if (evidence->texts + evidence->text_came_first > typed)
        return TYPE_STRING;
    if (evidence->booleans > evidence->numbers)
        return TYPE_BOOLEAN;
    if (!evidence->needs_integer || evidence->has_fraction)
        return typed ? TYPE_FLOAT : TYPE_NONE;
    return evidence->needs_unsigned && !evidence->has_negative ? TYPE_UNSIGNED : TYPE_INTEGER;
}

/* ---- Parsing ---- */

static bool parse_boolean(Slice text, Value *value)
{
    value->bits = slice_is(text, "1");
    return value->bits || slice_is(text, "0") || boolean_parse(text, value);
}

/* A spreadsheet may write 5 as 5.0. */
static bool parse_whole(const Numeral *numeral, PointField *field)
{
    Numeral whole = *numeral;
    if (!numeral->whole) {
        Slice decimals = numeral->text;
        Slice before;
        bool has_point = slice_cut(&decimals, '.', &before);
        while (text_take(&decimals, '0'))
            continue;
        if (!has_point || decimals.len || !scan_whole_text(before, &whole))
            return false;
    }
    return field->type == TYPE_INTEGER ? numeral_integer(&whole, &field->value.integer)
                                       : numeral_unsigned(&whole, &field->value.bits);
}

int csv_value_parse(PointField *field, Slice text, DecimalMark mark, bool may_round)
{
    char room[NUMBER_BYTES_MAX];
    Numeral numeral;
    bool parsed;
    if (mark == MARK_COMMA && may_have_thousands_point(text))
        return error_set(EINVAL,
                         "%s in the column %s may mean thousands, as this file has decimal commas; "
                         "save it without separators for thousands",
                         QUOTE(text), QUOTE(field->name));
    if (field->type == TYPE_BOOLEAN) {
        parsed = parse_boolean(text, &field->value);
    } else if (!scan_whole_text(with_decimal_point(text, mark, room), &numeral)) {
        parsed = field->type == TYPE_FLOAT && real_parse(text, &field->value.real);
    } else if (field->type != TYPE_FLOAT) {
        parsed = parse_whole(&numeral, field);
    } else if (!may_round && loses_digits(&numeral)) {
        return error_set(EINVAL,
                         "the column %s holds floats, and %s would lose digits as one; import it "
                         "afresh with types=COLUMN:integer, or round it with types=COLUMN:float",
                         QUOTE(field->name), QUOTE(text));
    } else {
        field->value.real = numeral_real(&numeral);
        parsed = isfinite(field->value.real);
    }
    if (parsed)
        return 0;
    return error_set(EINVAL,
                     "%s in the column %s is not of type %s; write numbers plainly, as 1234.5, or "
                     "say what a new column is with tags= or types=COLUMN:TYPE",
                     QUOTE(text), QUOTE(field->name), value_type_name(field->type));
}
