/* Whatever bytes a message quotes, it stays one line with no control character. */
#include "tests/fuzz/fuzz.h"

#include "engine/base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Quoted quoted = error_quote(fuzz_input(data, size));
    fuzz_check(strnlen(quoted.text, sizeof(quoted.text)) < sizeof(quoted.text));
    for (const char *at = quoted.text; *at; at++)
        fuzz_check((uint8_t)*at >= ' ' && *at != 0x7f);
    return 0;
}
