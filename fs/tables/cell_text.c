#include "fs/tables/cell_text.h"

#include "engine/base/error.h"
#include "fs/text/utf8.h"

bool bytes_are_one_line(Slice bytes)
{
    if (bytes_are_plain(bytes, '\n', '\n'))
        return true;
    for (size_t i = 0; i < bytes.len; i++) {
        char byte = bytes.data[i];
        if (byte_is_control(byte) && byte != '\t' && byte != '\r' && byte != '\033')
            return false;
    }
    return utf8_valid_length(bytes) == bytes.len;
}

void cell_set_contents(Cell *cell, Slice contents)
{
    Slice line = slice_head(contents, contents.len - 1);
    cell->verbatim = !slice_ends_with(contents, SLICE("\n")) || !bytes_are_one_line(line);
    cell->value = cell->verbatim ? contents : line;
}

void cell_append_contents(const Cell *cell, Buffer *out)
{
    buffer_reserve(out, cell->value.len + 1);
    buffer_append(out, cell->value);
    if (cell_adds_newline(cell))
        buffer_append_byte(out, '\n');
}

char *version_name_format(char *to, int64_t time)
{
    return version_namer_format(&(VersionNamer){0}, to, time);
}

int version_name_parse(Slice name, int64_t *time)
{
    Slice decimals = name;
    Slice digits;
    uint64_t milliseconds;
    uint64_t fraction = 0;
    bool has_fraction = slice_cut(&decimals, '.', &digits);
    if (unsigned_parse(digits, &milliseconds) && milliseconds <= TIME_MAX / 1000 &&
        (!has_fraction || (unsigned_parse(decimals, &fraction) && fraction < 1000))) {
        *time = (int64_t)(milliseconds * 1000 + fraction);
        char proper[VERSION_NAME_MAX];
        if (slice_equal(name, slice_between(proper, version_name_format(proper, *time))))
            return 0;
    }
    return error_set(EINVAL,
                     "%s is not a version's name; use epoch milliseconds, like "
                     "1704067200000 or 1704067200000.001",
                     QUOTE(name));
}
