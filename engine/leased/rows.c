/* Keys in the base table. */
#include "engine/base/coding.h"
#include "engine/base/error.h"
#include "engine/leased/state.h"

Slice number_qualifier(uint64_t number, char storage[NUMBER_SIZE])
{
    return slice_between(storage, store64(storage, __builtin_bswap64(~number)));
}

/* Another client's qualifier is after every commit, so it is never read or deleted. */
uint64_t qualifier_number(Slice qualifier)
{
    return qualifier.len == NUMBER_SIZE ? ~__builtin_bswap64(load64(qualifier.data)) : UINT64_MAX;
}

void log_row(uint64_t number, Buffer *row)
{
    row->len = 0;
    buffer_append_byte(row, ROW_LOG);
    encode64(row, __builtin_bswap64(number));
}

int leased_row(const Leased *leased, Slice family, Slice key, Buffer *row)
{
    for (size_t i = 0; i < leased->families.count; i++) {
        if (slice_equal(family, leased->families.items[i])) {
            row->len = 0;
            buffer_append_byte(row, (char)(ROW_FIRST_FAMILY + i));
            buffer_append(row, key);
            return 0;
        }
    }
    return error_set(ENOENT, "the table has no family %s", QUOTE(family));
}
