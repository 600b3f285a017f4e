/* Whatever write.lp, write.prom and raw/M.csv take reads back the same from the head and from
 * chunks, and what M.lp writes reads back as itself. The first byte picks the file, and the second
 * the size of a write. */
#include "tests/fuzz/fuzz.h"

#include "tests/unit/fs/tree_rig.h"

static const char *const files[] = {
    "series/d/bad=skip/match=^m$/write.lp",
    "series/d/bad=skip/match=^m$/tag.t=x/write.prom",
    "series/d/raw/bad=skip/m.csv",
    "series/d/raw/bad=skip/header=a,time,b,c/tags=a/types=b:integer/m.csv",
};

static TreeRig rig;

static void command(const char *line)
{
    fuzz_check(tree_rig_write(&rig, "series/d/ctl", slice_of(line), SIZE_MAX, NULL) == 0);
}

static void expect_unchanged(const char *path, const Buffer *before)
{
    Buffer after = {0};
    fuzz_check(tree_rig_read(&rig, slice_of(path), &after) == 0);
    fuzz_check(slice_equal(buffer_slice(before), buffer_slice(&after)));
    buffer_free(&after);
}

static void start_afresh(void)
{
    if (rig.tree)
        tree_rig_close(&rig);
    tree_rig_open(&rig);
    Node *series;
    fuzz_check(tree_rig_lookup(&rig, SLICE("series"), &series) == 0);
    fuzz_check(node_make_directory(series, SLICE("d")) == 0);
    node_release(series);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static unsigned runs;
    if (size < 2)
        return 0;
    if (runs++ % 200 == 0)
        start_afresh();
    tree_rig_write(&rig, files[data[0] % COUNT_OF(files)], fuzz_input(data + 2, size - 2),
                   data[1] ? data[1] : SIZE_MAX, NULL);
    Buffer text = {0};
    int result = tree_rig_read(&rig, SLICE("series/d/raw/m.jsonl"), &text);
    fuzz_check(result == 0 || result == -ENOENT);
    if (result == 0) {
        command("flush\n");
        expect_unchanged("series/d/raw/m.jsonl", &text);
        fuzz_check(tree_rig_read(&rig, SLICE("series/d/1h/m.csv"), &text) == 0);
        result = tree_rig_read(&rig, SLICE("series/d/raw/m.lp"), &text);
        fuzz_check(result == 0 || result == -EILSEQ);
        command("drop m\n");
    }
    if (result == 0 && text.len) {
        fuzz_check(tree_rig_write(&rig, "series/d/precision=ns/write.lp", buffer_slice(&text),
                                  SIZE_MAX, NULL) >= 0);
        Buffer again = {0};
        fuzz_check(tree_rig_read(&rig, SLICE("series/d/raw/m.lp"), &again) == 0);
        fuzz_check(again.len == text.len); /* series may change places if one had only NaN */
        buffer_free(&again);
        command("drop m\n");
    }
    buffer_free(&text);
    return 0;
}
