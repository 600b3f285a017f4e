/* One byte as two hexadecimal digits. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Upper case. Returns the end. */
static inline char *hex_format(char *to, char byte)
{
    static const char digits[] = "0123456789ABCDEF";
    *to++ = digits[(uint8_t)byte >> 4];
    *to++ = digits[byte & 15];
    return to;
}

/* Either case; -1 if the two characters are not digits. */
static inline int hex_parse(const char *digits)
{
    int high = g_ascii_xdigit_value(digits[0]);
    int low = g_ascii_xdigit_value(digits[1]);
    return high < 0 || low < 0 ? -1 : high << 4 | low;
}
