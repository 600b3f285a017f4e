/* Tests of a value: as bytes, as a number, or against a pattern. */
#include "engine/scan.h"

#include <glib.h>

/*
 * A decimal number as it is written. Two are compared digit by digit, so that no length of
 * integer or fraction is rounded.
 */
typedef struct Decimal {
    int sign;         /* 0 for zero */
    int64_t exponent; /* the number is 0.DIGITS times ten to this */
    Slice digits;     /* from the first that is not 0; may hold the point */
} Decimal;

static int take_sign(Slice *text)
{
    if (!text->len || (text->data[0] != '-' && text->data[0] != '+'))
        return 1;
    int sign = text->data[0] == '-' ? -1 : 1;
    *text = slice_skip(*text, 1);
    return sign;
}

static size_t take_digits(Slice *text)
{
    size_t count = 0;
    while (count < text->len && g_ascii_isdigit(text->data[count]))
        count++;
    *text = slice_skip(*text, count);
    return count;
}

static bool parse_exponent(Slice text, int64_t *exponent)
{
    if (!text.len)
        return true;
    if (text.data[0] != 'e' && text.data[0] != 'E')
        return false;
    text = slice_skip(text, 1);
    int sign = take_sign(&text);
    const char *digits = text.data;
    size_t count = take_digits(&text);
    if (!count || count > 9 || text.len)
        return false;
    int64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value * 10 + (digits[i] - '0');
    *exponent += sign * value;
    return true;
}

static bool parse_decimal(Slice text, Decimal *number)
{
    number->sign = take_sign(&text);
    const char *begin = text.data;
    size_t whole = take_digits(&text);
    size_t fraction = 0;
    if (text.len && text.data[0] == '.') {
        text = slice_skip(text, 1);
        fraction = take_digits(&text);
    }
    if (!whole && !fraction)
        return false;

    number->exponent = (int64_t)whole;
    for (; begin < text.data && (*begin == '0' || *begin == '.'); begin++)
        number->exponent -= *begin == '0';
    number->digits = slice_between(begin, text.data);
    if (!number->digits.len)
        number->sign = 0;
    return parse_exponent(text, &number->exponent);
}

static char next_digit(Slice *digits)
{
    if (digits->len && digits->data[0] == '.')
        *digits = slice_skip(*digits, 1);
    if (!digits->len)
        return '0';
    char digit = digits->data[0];
    *digits = slice_skip(*digits, 1);
    return digit;
}

static int compare_decimals(Decimal a, Decimal b)
{
    if (a.sign != b.sign || !a.sign)
        return a.sign - b.sign;
    if (a.exponent != b.exponent)
        return a.exponent > b.exponent ? a.sign : -a.sign;
    int order = 0;
    while (!order && (a.digits.len || b.digits.len))
        order = next_digit(&a.digits) - next_digit(&b.digits);
    return order * a.sign;
}

static bool order_passes(Comparison comparison, int order)
{
    if (order == 0)
        return comparison == COMPARE_LESS_EQUAL || comparison == COMPARE_GREATER_EQUAL;
    return (order < 0) == (comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL);
}

bool condition_is_numeric(const Condition *condition)
{
    Decimal operand;
    return condition->comparison >= COMPARE_LESS && condition->comparison != COMPARE_MATCH &&
           parse_decimal(condition->operand, &operand);
}

int condition_test(const Condition *condition, Slice value)
{
    Comparison comparison = condition->comparison;
    if (comparison == COMPARE_MATCH)
        return pattern_match(condition->pattern, value);
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_EQUAL)
        return slice_equal(value, condition->operand) == (comparison == COMPARE_EQUAL);

    Decimal operand;
    Decimal number;
    if (!parse_decimal(condition->operand, &operand))
        return order_passes(comparison, slice_compare(value, condition->operand));
    return parse_decimal(value, &number) &&
           order_passes(comparison, compare_decimals(number, operand));
}
