#include "engine/hbase/names.h"

#include "engine/base/error.h"
#include "engine/cell.h"
#include "engine/hbase/thrift.h"

#include <glib.h>

#define SERIES_PREFIX SLICE("cellfs-series.")
#define DEFAULT_NAMESPACE SLICE("default")

static bool is_made_of(Slice name, const char *punctuation)
{
    for (size_t i = 0; i < name.len; i++) {
        if (!g_ascii_isalnum(name.data[i]) && !(name.data[i] && strchr(punctuation, name.data[i])))
            return false;
    }
    return name.len > 0;
}

int namespace_check(Slice namespace)
{
    if (!is_made_of(namespace, "_") || slice_is(namespace, "hbase"))
        return error_set(ENOTSUP,
                         "%s cannot be a user's namespace in HBase; use letters, digits "
                         "and _",
                         QUOTE(namespace));
    return 0;
}

/* As Java has it: those of every script, with their vowel signs, that fit in 16 bits. */
static bool is_letter_or_digit(gunichar letter)
{
    bool is_sign = g_unichar_ismark(letter) && !g_unichar_combining_class(letter);
    return letter <= UINT16_MAX && (is_sign || g_unichar_isalnum(letter));
}

static bool suits_qualifier(Slice name)
{
    if (!name.len || !g_utf8_validate_len(name.data, name.len, NULL))
        return false;
    for (const char *at = name.data; at < name.data + name.len; at = g_utf8_next_char(at)) {
        bool is_punctuation = *at == '_' || (at > name.data && (*at == '-' || *at == '.'));
        if (!is_punctuation && !is_letter_or_digit(g_utf8_get_char(at)))
            return false;
    }
    return true;
}

static int check_qualifier(Slice qualifier)
{
    if (!suits_qualifier(qualifier) || slice_is(qualifier, "zookeeper"))
        return error_set(ENOTSUP,
                         "HBase cannot name a table %s; use letters, digits and _, and "
                         "after the first also - and .",
                         QUOTE(qualifier));
    if (slice_starts_with(qualifier, SERIES_PREFIX))
        return error_set(EINVAL, "names like %s are kept for time series", QUOTE(qualifier));
    return 0;
}

static Slice home_of(Slice mounted)
{
    return mounted.len ? mounted : DEFAULT_NAMESPACE;
}

static void escape(Slice text, Buffer *out)
{
    for (size_t i = 0; i < text.len; i++) {
        bool plain = is_made_of((Slice){text.data + i, 1}, "_-");
        if (plain)
            buffer_append_byte(out, text.data[i]);
        else
            buffer_printf(out, ".%02X", (uint8_t)text.data[i]);
    }
}

static bool unescape(Slice text, Buffer *out)
{
    for (size_t i = 0; i < text.len; i++) {
        int byte = (uint8_t)text.data[i];
        if (byte == '.') {
            if (i + 2 >= text.len || !g_ascii_isxdigit(text.data[i + 1]) ||
                !g_ascii_isxdigit(text.data[i + 2]))
                return false;
            byte = g_ascii_xdigit_value(text.data[i + 1]) * 16 +
                   g_ascii_xdigit_value(text.data[i + 2]);
            i += 2;
        }
        buffer_append_byte(out, (char)byte);
    }
    return true;
}

/* Splits a user's NAMESPACE:TABLE, or takes a plain TABLE to be at home. */
static int parse_shown(Slice mounted, Slice *namespace, Slice *qualifier)
{
    Slice rest = *qualifier;
    Slice head;
    if (!slice_cut(&rest, ':', &head))
        return check_qualifier(*qualifier);
    if (mounted.len || slice_equal(head, DEFAULT_NAMESPACE))
        return error_set(EINVAL, "tables of the namespace %s are named without it, and without :",
                         QUOTE(*namespace));
    *namespace = head;
    *qualifier = rest;
    int result = namespace_check(head);
    return result < 0 ? result : check_qualifier(rest);
}

int hbase_name_make(Slice mounted, TableSpace space, Slice shown, HbaseName *name)
{
    Slice namespace = home_of(mounted);
    int result = space == SPACE_TABLES ? parse_shown(mounted, &namespace, &shown) : 0;
    if (result < 0)
        return result;
    Buffer whole = buffer_of(namespace);
    buffer_append_byte(&whole, ':');
    if (space == SPACE_SERIES) {
        buffer_append(&whole, SERIES_PREFIX);
        escape(shown, &whole);
    } else {
        buffer_append(&whole, shown);
    }
    if (whole.len - namespace.len - 1 > SCHEMA_NAME_MAX) {
        buffer_free(&whole);
        return error_set(ENAMETOOLONG, "the name %s is too long for HBase", QUOTE(shown));
    }
    Slice all = buffer_slice(&whole);
    *name = (HbaseName){whole, slice_head(all, namespace.len), slice_skip(all, namespace.len + 1)};
    return 0;
}

bool hbase_name_show(Slice mounted, TableSpace space, Slice namespace, Slice qualifier,
                     Buffer *shown)
{
    bool at_home = slice_equal(namespace, home_of(mounted));
    shown->len = 0;
    if (space == SPACE_SERIES)
        return at_home && slice_starts_with(qualifier, SERIES_PREFIX) &&
               unescape(slice_skip(qualifier, SERIES_PREFIX.len), shown);
    if (!at_home) {
        buffer_append(shown, namespace);
        buffer_append_byte(shown, ':');
    }
    buffer_append(shown, qualifier);
    return (at_home || !mounted.len) && !slice_starts_with(qualifier, SERIES_PREFIX);
}

void hbase_name_encode(const HbaseName *name, Buffer *out)
{
    thrift_put_bytes(out, 1, name->namespace);
    thrift_put_bytes(out, 2, name->qualifier);
    thrift_end_struct(out);
}
