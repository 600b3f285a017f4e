#include "fs/text/line_ends.h"

/* Returns how many of the bytes came before the one that decided. */
static size_t decide(LineEnds *ends, Slice bytes)
{
    for (size_t i = 0; i < bytes.len; i++) {
        char byte = bytes.data[i];
        if (byte == '\n' || ends->after_cr) {
            ends->kind = byte == '\n' ? ENDS_LF : ENDS_CR;
            return i;
        }
        ends->quoted ^= byte == '"';
        ends->after_cr = byte == '\r' && !ends->quoted;
    }
    return bytes.len;
}

Slice line_ends_convert(LineEnds *ends, Slice bytes)
{
    bool was_unknown = ends->kind == ENDS_UNKNOWN;
    size_t first_line = was_unknown ? decide(ends, bytes) : 0;
    if (ends->kind != ENDS_CR)
        return bytes;

    ends->converted.len = 0;
    char *to = buffer_reserve(&ends->converted, bytes.len + 1);
    to = bytes_copy(to, slice_head(bytes, first_line));
    if (was_unknown)
        *to++ = '\n'; /* its CR may have gone out already, and CRLF will do */
    for (size_t i = first_line; i < bytes.len; i++) {
        char byte = bytes.data[i];
        if (byte == '\r')
            *to++ = '\n';
        else if (byte != '\n' || !ends->after_cr)
            *to++ = byte;
        ends->after_cr = byte == '\r';
    }
    buffer_commit(&ends->converted, to);
    return buffer_slice(&ends->converted);
}

void line_ends_free(LineEnds *ends)
{
    buffer_free(&ends->converted);
}
