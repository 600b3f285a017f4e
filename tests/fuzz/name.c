/* Any bytes, as a key, have a name that leads back to them; as a name, they list under it. */
#include "tests/fuzz/fuzz.h"

#include "fs/text/name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice input = fuzz_input(data, size);
    Buffer name = {0};
    Buffer key = {0};
    NameKind kind = name_encode(input, &name);
    fuzz_check(name.len && name.len <= NAME_BYTES_MAX && !memchr(name.data, '/', name.len));
    fuzz_check(name_decode(buffer_slice(&name), &key) == (int)kind);
    fuzz_check(
        slice_equal(buffer_slice(&key), kind == NAME_WHOLE ? input : slice_head(input, key.len)));

    name.len = key.len = 0;
    if (size <= NAME_BYTES_MAX && !slice_starts_with(SLICE(".."), input) &&
        name_decode(input, &key) == NAME_WHOLE) {
        name_encode(buffer_slice(&key), &name);
        fuzz_check(slice_equal(buffer_slice(&name), input));
    }
    buffer_free(&name);
    buffer_free(&key);
    return 0;
}
