/* Any path under a table is refused with a message, or its scans agree with its count. */
#include "tests/fuzz/fuzz.h"

#include "fs/text/number.h"
#include "fs/text/utf8.h"
#include "fs/text/words.h"
#include "tests/unit/fs/tree_rig.h"

static TreeRig rig;

static int read_file(Slice view, const char *name, Buffer *contents)
{
    Buffer path = buffer_of(SLICE("tables/t/"));
    buffer_append(&path, view);
    buffer_printf(&path, "/%s", name);
    int result = tree_rig_read(&rig, buffer_slice(&path), contents);
    buffer_free(&path);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!rig.tree) {
        tree_rig_open(&rig);
        Slice cells =
            SLICE("a\tf:n\t1\t1\na\tf:n\t2\t2\na\tg:s\tx\t2\nb\tf:n\t-3.5\nc\tg:\t\\xff\n");
        fuzz_check(tree_rig_write(&rig, "tables/t/put.tsv", cells, SIZE_MAX, NULL) == 0);
    }
    Slice view = fuzz_input(data, size);
    if (!size || memchr(data, '\0', size) || memmem(data, size, "follow=", 7) || *data == '.')
        return 0;
    Buffer count = {0};
    Buffer scan = {0};
    uint64_t rows;
    error_clear();
    int result = read_file(view, "count", &count);
    fuzz_check(result >= 0 || result == -ENOENT || result == -ENOTDIR || *error_message());
    if (result >= 0 && !slice_starts_with(view, SLICE("rows/")) &&
        unsigned_parse(text_trim(buffer_slice(&count)), &rows)) {
        fuzz_check(read_file(view, "scan.csv", &scan) >= 0);
        fuzz_check(read_file(view, "scan.jsonl", &scan) >= 0);
        size_t records = count_newlines(buffer_slice(&scan));
        fuzz_check(memmem(data, size, "versions=", 9) ? records >= rows : records == rows);
    }
    buffer_free(&count);
    buffer_free(&scan);
    return 0;
}
