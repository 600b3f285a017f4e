/* Any path under a database is refused with a message, or gives as many rows in CSV as in JSON. */
#include "tests/fuzz/fuzz.h"

#include "fs/text/utf8.h"
#include "tests/unit/fs/tree_rig.h"

static TreeRig rig;

static void write_file(const char *path, Slice text)
{
    fuzz_check(tree_rig_write(&rig, path, text, SIZE_MAX, NULL) == 0);
}

/* Points in the head, in chunks and in a tier's own copy, and at both ends of time. */
static void fill_database(void)
{
    Node *series;
    tree_rig_open(&rig);
    fuzz_check(tree_rig_lookup(&rig, SLICE("series"), &series) == 0);
    fuzz_check(node_make_directory(series, SLICE("d")) == 0);
    node_release(series);
    Buffer lines = {0};
    for (int i = 0; i < 600; i++)
        buffer_printf(&lines, "m,a=%d f=%d.%d,i=%di %d\n", i % 2, i % 7, i * i, i * 977 % 500,
                      1700000000 + i);
    write_file("series/d/write.lp", buffer_slice(&lines));
    buffer_free(&lines);
    Node *file;
    fuzz_check(tree_rig_lookup(&rig, SLICE("series/d/raw/to=1700000400/m.csv"), &file) == 0);
    fuzz_check(node_remove(file) == 0);
    node_release(file);
    write_file("series/d/precision=ns/write.lp",
               SLICE("m,b=x s=\"y\",t=true,u=18446744073709551615u 9223372036854775806\n"
                     "m,a=1 f=1e308,i=-9223372036854775808i -9223372036854775807\n"));
}

static int read_file(Slice view, const char *name, Buffer *contents)
{
    Buffer path = buffer_of(SLICE("series/d/limit=300/"));
    buffer_append(&path, view);
    buffer_printf(&path, "/%s", name);
    int result = tree_rig_read(&rig, buffer_slice(&path), contents);
    buffer_free(&path);
    return result;
}

static bool mentions(Slice view, const char *word)
{
    return memmem(view.data, view.len, word, strlen(word)) != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!rig.tree)
        fill_database();
    Slice view = fuzz_input(data, size);
    if (!size || memchr(data, '\0', size) || *data == '.')
        return 0;
    /* These can rightly go on for ever. */
    if (mentions(view, "follow=") || (mentions(view, "fill=") && mentions(view, "where=")))
        return 0;
    Buffer csv = {0};
    Buffer json = {0};
    error_clear();
    int result = read_file(view, "m.csv", &csv);
    fuzz_check(result >= 0 || result == -ENOENT || result == -ENOTDIR || *error_message());
    if (result >= 0) {
        fuzz_check(read_file(view, "m.jsonl", &json) >= 0);
        fuzz_check(count_newlines(buffer_slice(&csv)) == count_newlines(buffer_slice(&json)) + 1);
    }
    buffer_free(&csv);
    buffer_free(&json);
    return 0;
}
