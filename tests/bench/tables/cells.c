#include "tests/bench/tables/cells.h"

#include "engine/base/hash.h"
#include "tests/bench/harness/files.h"
#include "tests/unit/random.h"

static void write_hex(char *to, uint64_t number)
{
    for (int digit = 15; digit >= 0; digit--, number >>= 4)
        to[digit] = "0123456789abcdef"[number & 15];
}

CellLine cell_line(KeyOrder order, uint64_t number, uint64_t generation)
{
    static const char words[][9] = {"-pending", "-shipped", "-settled", "-expired",
                                    "-monthly", "-premium", "-default", "-visitor"};
    CellLine line = {.column = "\t" COLUMN "\t", .newline = '\n'};
    Random random = {number};
    uint64_t scattered = random_next(&random); /* one to one, so keys do not repeat */
    write_hex(line.key, order == KEYS_RANDOM ? scattered : number);

    random.state = scattered + generation;
    write_hex(line.value, random_next(&random));
    for (size_t at = 16; at < VALUE_LEN; at += 8)
        memcpy(line.value + at, words[random_below(&random, COUNT_OF(words))], 8);
    return line;
}

void cells_write(const char *path, KeyOrder order, size_t count)
{
    static char block[128 * KIB];
    FILE *file = file_create(path);
    setvbuf(file, block, _IOFBF, sizeof(block));
    for (size_t number = 0; number < count; number++) {
        CellLine line = cell_line(order, number, 0);
        fwrite_unlocked(&line, sizeof(line), 1, file);
    }
    file_finish(file);
}

void digest_add(Digest *digest, Slice key, Slice value)
{
    digest->count++;
    digest->sum += hash_seeded(value, hash_bytes(key));
}

void digest_add_line(Digest *digest, CellLine line)
{
    digest_add(digest, cell_key(&line), cell_value(&line));
}

size_t digest_add_tsv(Digest *digest, Slice lines)
{
    size_t used = 0;
    for (Slice line; slice_cut(&lines, '\n', &line); used += line.len + 1) {
        Slice rest = line;
        Slice key;
        Slice value;
        if (slice_is(line, "ok"))
            continue;
        bench_check(slice_cut(&rest, '\t', &key) && slice_cut(&rest, '\t', &(Slice){0}) &&
                        slice_cut(&rest, '\t', &value),
                    "not one of the cells: %.*s", SLICE_ARGS(line));
        digest_add(digest, key, value);
    }
    return used;
}

Digest digest_of_rows(KeyOrder order, size_t count)
{
    Digest digest = {0};
    for (size_t number = 0; number < count; number++)
        digest_add_line(&digest, cell_line(order, number, 0));
    return digest;
}

void digest_check(Digest got, Digest expected, const char *what)
{
    bench_check(got.count == expected.count, "%s: %zu cells, not %zu", what, got.count,
                expected.count);
    bench_check(got.sum == expected.sum, "%s: wrong keys or values", what);
}

pid_t cells_mount(void)
{
    pid_t daemon = mount_fresh();
    process_shell("mkdir -p " TABLE "/families/f");
    return daemon;
}

double cells_load(void)
{
    return process_shell("cat " CELLS_FILE " >" TABLE "/put.tsv;"
                         "printf 'flush\\ncompact major\\n' >" TABLE "/ctl");
}
