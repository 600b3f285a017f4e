/* The manifest, behind a good checksum. One that decodes must encode to one that decodes alike. */
#include "engine/lsm/manifest.h"

#include "engine/base/hash.h"
#include "engine/lsm/version.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Shelf shelf = {.keep_files = true};
    Manifest manifest = {0};
    Buffer copy = buffer_of(SLICE("cellfs.m"));
    encode32(&copy, FORMAT_VERSION);
    buffer_append(&copy, fuzz_input(data, size));
    encode64(&copy, hash_bytes(buffer_slice(&copy)));
    buffer_append(&manifest.contents, buffer_slice(&copy));
    buffer_append(&manifest.contents, buffer_slice(&copy));

    if (manifest_decode(&manifest, MANIFEST_WHOLE, &shelf) == 0) {
        Manifest again = {0};
        manifest_encode(&manifest, &again.contents);
        fuzz_check(manifest_decode(&again, MANIFEST_WHOLE, &shelf) == 0);
        manifest_encode(&again, &copy);
        fuzz_check(slice_equal(buffer_slice(&copy), buffer_slice(&again.contents)));
        manifest_free(&again);
    }
    manifest_free(&manifest);
    buffer_free(&copy);
    return 0;
}
