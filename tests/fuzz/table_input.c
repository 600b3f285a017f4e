/* put.tsv, put.csv, put.jsonl and ops store the same whether any input comes whole or in pieces.
 * The first byte picks the file, and the second the size of a piece. */
#include "tests/fuzz/fuzz.h"

#include "tests/unit/fs/tree_rig.h"

static const char *const files[] = {
    "tables/t/bad=skip/put.tsv",
    "tables/t/bad=skip/family=f/put.csv",
    "tables/t/bad=skip/put.jsonl",
    "tables/t/bad=skip/ops",
    "tables/t/bad=skip/encoding=utf-16le/key=a,b/header=a,f:x,b/put.csv",
};

static TreeRig rig;

static int import(const char *file, Slice input, size_t step, Buffer *stored)
{
    int result = tree_rig_write(&rig, file, input, step, stored);
    fuzz_check(tree_rig_read(&rig, SLICE("tables/t/scan.jsonl"), stored) == 0);
    fuzz_check(tree_rig_write(&rig, "tables/t/ctl", SLICE("delete match=^\n"), SIZE_MAX, NULL) ==
               0);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static unsigned runs;
    if (size < 2)
        return 0;
    if (runs++ % 200 == 0) { /* before deleted rows make it slow */
        if (rig.tree)
            tree_rig_close(&rig);
        tree_rig_open(&rig);
    }
    const char *file = files[data[0] % COUNT_OF(files)];
    Slice input = fuzz_input(data + 2, size - 2);
    Buffer whole = {0};
    Buffer pieces = {0};
    int whole_result = import(file, input, SIZE_MAX, &whole);
    int pieces_result = import(file, input, data[1] + 1U, &pieces);
    fuzz_check(whole_result < 0 || pieces_result < 0 ||
               slice_equal(buffer_slice(&whole), buffer_slice(&pieces)));
    buffer_free(&whole);
    buffer_free(&pieces);
    return 0;
}
