/*
 * Filters travel as the protocol buffers of HBase's Filter.proto and Comparator.proto, which unlike
 * its filter language can hold any bytes. A filter or a comparator is a Java class name (field 1)
 * and that class's own message (field 2).
 */
#include "engine/hbase/filter.h"

#include "engine/hbase/thrift.h"

#include <glib.h>

typedef enum CompareType {
    HBASE_LESS,
    HBASE_LESS_EQUAL,
    HBASE_EQUAL,
    HBASE_NOT_EQUAL,
    HBASE_GREATER_EQUAL,
    HBASE_GREATER,
} CompareType;

enum { MUST_PASS_ALL = 1, JAVA_DOTALL = 32 };

static void put_number(Buffer *out, unsigned field, uint64_t value)
{
    encode_varint(out, field << 3);
    encode_varint(out, value);
}

static void put_bytes(Buffer *out, unsigned field, Slice bytes)
{
    encode_varint(out, field << 3 | 2);
    encode_slice(out, bytes);
}

/* Makes `message` the only field of a message that takes its place. */
static void nest(Buffer *message, unsigned field)
{
    Buffer outer = {0};
    put_bytes(&outer, field, buffer_slice(message));
    buffer_free(message);
    *message = outer;
}

static void name_class(Buffer *message, const char *class)
{
    g_autofree char *name = g_strconcat("org.apache.hadoop.hbase.filter.", class, NULL);
    nest(message, 2);
    put_bytes(message, 1, slice_of(name));
}

/* Frees `message`. */
static void add(Filters *filters, const char *class, Buffer *message)
{
    name_class(message, class);
    put_bytes(&filters->encoded, 2, buffer_slice(message));
    buffer_free(message);
}

static Buffer bytes_comparator(Slice operand)
{
    Buffer message = {0};
    put_bytes(&message, 1, operand);
    nest(&message, 1);
    name_class(&message, "BinaryComparator");
    return message;
}

static Buffer regex_comparator(const Pattern *pattern)
{
    Buffer message = {0};
    put_bytes(&message, 1, pattern_source(pattern));
    put_number(&message, 2, JAVA_DOTALL);
    put_bytes(&message, 3, SLICE("UTF-8"));
    name_class(&message, "RegexStringComparator");
    return message;
}

/*
 * True for plain patterns, in which Java finds all that PCRE2 does. Groups are left out too, and
 * repeats rationed, so that no pattern can set a region server backtracking.
 */
static bool suits_java(const Pattern *pattern, size_t most_repeats)
{
    Slice source = pattern_source(pattern);
    size_t repeats = 0;
    bool in_class = false;
    for (size_t i = 0; i < source.len; i++) {
        char byte = source.data[i];
        if (byte == (in_class ? ']' : '[') && !(in_class && strchr("[^", source.data[i - 1])))
            in_class = !in_class;
        else if (!in_class && (byte == '*' || byte == '+' || byte == '?'))
            repeats++;
        else if (!g_ascii_isalnum(byte) && !(byte && strchr("_-.^$|@/=,: ", byte)))
            return false;
    }
    return repeats <= most_repeats;
}

void filters_add_first_cell(Filters *filters)
{
    add(filters, "FirstKeyOnlyFilter", &(Buffer){0});
}

void filters_add_no_values(Filters *filters)
{
    Buffer message = {0};
    put_number(&message, 1, false);
    add(filters, "KeyOnlyFilter", &message);
}

static void add_test(Filters *filters, const char *class, CompareType type, Buffer comparator)
{
    nest(&comparator, 2);
    put_number(&comparator, 1, type);
    nest(&comparator, 1);
    add(filters, class, &comparator);
}

void filters_add_row_before(Filters *filters, Slice row)
{
    add_test(filters, "RowFilter", HBASE_LESS, bytes_comparator(row));
}

void filters_add_match(Filters *filters, const Pattern *pattern)
{
    if (suits_java(pattern, 1))
        add_test(filters, "RowFilter", HBASE_EQUAL, regex_comparator(pattern));
}

void filters_add_qualifiers(Filters *filters, Slice first, Slice last)
{
    /* A family's deletes lie among the versions of the empty qualifier. Were one of those to reach
     * the range filter, it would seek past the rest, and deleted cells would return. So they are
     * skipped first, and the range lies in a list of its own, where it is not asked to seek. */
    add_test(filters, "QualifierFilter", HBASE_NOT_EQUAL, bytes_comparator(SLICE_EMPTY));
    Buffer message = {0};
    put_bytes(&message, 1, first);
    put_number(&message, 2, true);
    if (last.len)
        put_bytes(&message, 3, last);
    put_number(&message, 4, true);
    name_class(&message, "ColumnRangeFilter");
    nest(&message, 2);
    put_number(&message, 1, MUST_PASS_ALL);
    add(filters, "FilterList", &message);
}

/* HBase cannot order decimal text by its value. */
static bool compares_bytes(const Condition *condition)
{
    if (condition->comparison == COMPARE_EQUAL || condition->comparison == COMPARE_NOT_EQUAL)
        return true;
    return condition->comparison != COMPARE_MATCH && !condition_is_numeric(condition);
}

void filters_add_condition(Filters *filters, const Condition *condition, bool reverse)
{
    static const CompareType types[] = {
        [COMPARE_EQUAL] = HBASE_EQUAL,     [COMPARE_NOT_EQUAL] = HBASE_NOT_EQUAL,
        [COMPARE_LESS] = HBASE_LESS,       [COMPARE_LESS_EQUAL] = HBASE_LESS_EQUAL,
        [COMPARE_GREATER] = HBASE_GREATER, [COMPARE_GREATER_EQUAL] = HBASE_GREATER_EQUAL,
        [COMPARE_MATCH] = HBASE_EQUAL,
    };
    CompareType type = types[condition->comparison];
    Buffer message;
    if (compares_bytes(condition)) {
        message = bytes_comparator(condition->operand);
    } else if (condition->comparison == COMPARE_MATCH && suits_java(condition->pattern, 0)) {
        message = regex_comparator(condition->pattern);
    } else { /* only that the row has the column */
        message = bytes_comparator(SLICE_EMPTY);
        type = HBASE_GREATER_EQUAL;
    }
    nest(&message, 4);
    put_bytes(&message, 1, condition->family);
    put_bytes(&message, 2, condition->qualifier);
    put_number(&message, 3, type);
    /* A row without the column fails. HBase refuses that in reverse, if it has other families. */
    put_number(&message, 5, !reverse);
    put_number(&message, 6, true); /* only the newest version counts */
    add(filters, "SingleColumnValueFilter", &message);
}

void filters_encode(const Filters *filters, Buffer *out, uint8_t id)
{
    if (!filters->encoded.len)
        return;
    Buffer list = {0};
    put_number(&list, 1, MUST_PASS_ALL);
    buffer_append(&list, buffer_slice(&filters->encoded));
    name_class(&list, "FilterList");
    thrift_put_bytes(out, id, buffer_slice(&list));
    buffer_free(&list);
}

void filters_free(Filters *filters)
{
    buffer_free(&filters->encoded);
}
