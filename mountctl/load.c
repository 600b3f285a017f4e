/* `cellfs load`: cat with a progress bar, zstd, and the cause of a refusal. */
#include "engine/base/coding.h"
#include "fs/text/words.h"
#include "mountctl/command.h"
#include "mountctl/io.h"
#include "mountctl/progress.h"
#include "mountctl/refusals.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#define BLOCK_BYTES (512 * KIB)
#define HELD_BYTES_MAX (300 * MIB) /* more than any record */

typedef struct Load {
    const char *input_name;
    const char *output_name;
    int input;
    int output;
    ZSTD_DCtx *decompressor; /* if the input is zstd */
    bool frame_open;
    Buffer packed;
    /* Only whole lines are sent until the input has ended well, so a failure leaves no fragment. */
    Buffer text;
    size_t searched; /* that much of it has no newline */
    bool refused;
} Load;

static int send_text(Load *load, bool all)
{
    Slice text = buffer_slice(&load->text);
    if (!text.data)
        return 0;
    size_t lines = text_whole_lines(slice_skip(text, load->searched)).len;
    size_t len = all || text.len > HELD_BYTES_MAX ? text.len : lines ? load->searched + lines : 0;
    load->refused = !write_all(load->output, slice_head(text, len));
    if (load->refused)
        return error_from_errno("%s", load->output_name);
    buffer_consume(&load->text, len);
    load->searched = load->text.len;
    return 0;
}

static int decompress(Load *load)
{
    ZSTD_inBuffer in = {load->packed.data, load->packed.len, 0};
    int result = 0;
    for (bool full = false; result >= 0 && (in.pos < in.size || full);) {
        ZSTD_outBuffer out = {buffer_reserve(&load->text, BLOCK_BYTES), BLOCK_BYTES, 0};
        size_t left = ZSTD_decompressStream(load->decompressor, &out, &in);
        if (ZSTD_isError(left))
            return error_set(EIO, "%s: %s", load->input_name, ZSTD_getErrorName(left));
        load->frame_open = left > 0;
        load->text.len += out.pos;
        full = out.pos == out.size && left > 0;
        result = send_text(load, false);
    }
    load->packed.len = 0;
    return result;
}

/* Looks at the first bytes, which are in `text`. */
static int detect_compression(Load *load)
{
    Slice start = buffer_slice(&load->text);
    if (slice_starts_with(start, SLICE("\x1f\x8b")))
        return error_set(EINVAL, "%s is gzip; use zcat FILE | cellfs load - DEST",
                         load->input_name);
    uint32_t magic = start.len >= 4 ? load32(start.data) : 0;
    if (magic == ZSTD_MAGICNUMBER ||
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
        load->decompressor = ZSTD_createDCtx();
        load->packed = load->text;
        load->text = (Buffer){0};
    }
    return 0;
}

static int copy(Load *load)
{
    struct stat status;
    uint64_t total = fstat(load->input, &status) == 0 ? (uint64_t)status.st_size : 0;
    ProgressBar bar;
    progress_start(&bar, "loading");
    int result = 0;
    for (uint64_t done = 0; result >= 0;) {
        ssize_t len =
            read_more(load->input, load->decompressor ? &load->packed : &load->text, BLOCK_BYTES);
        if (len <= 0) {
            result = len < 0 ? error_from_errno("%s", load->input_name) : 0;
            break;
        }
        result = done ? 0 : detect_compression(load);
        if (result >= 0)
            result = load->decompressor ? decompress(load) : send_text(load, false);
        done += (uint64_t)len;
        progress_update(&bar, done, total);
    }
    progress_finish(&bar);
    if (result >= 0 && load->frame_open)
        return error_set(EIO, "%s is cut short; its whole lines were loaded", load->input_name);
    return result < 0 ? result : send_text(load, true);
}

static int copy_to_output(Load *load)
{
    load->output = open(load->output_name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    load->refused = load->output < 0;
    if (load->refused && errno == EISDIR)
        return error_set(EISDIR,
                         "%s is a directory; name a file in it, such as put.csv, "
                         "write.lp or raw/NAME.csv",
                         load->output_name);
    if (load->refused)
        return error_from_errno("%s", load->output_name);
    int result = copy(load);
    if (close(load->output) != 0 && result >= 0)
        result = error_from_errno("%s", load->output_name);
    return result;
}

static bool only_counts_overwrites(Slice message)
{
    g_autofree char *text = g_strndup(message.data, message.len);
    return g_regex_match_simple("^(at least )?\\d+ records? overwrote ", text, 0, 0);
}

/* Prints what the mount logged. True if any of it means that input was lost unasked. */
static bool print_messages(const Load *load, const ErrorWatch *watch)
{
    Buffer messages = {0};
    error_watch_read(watch, &messages);
    bool lost = false;
    Slice rest = buffer_slice(&messages);
    for (Slice message; slice_cut(&rest, '\n', &message);) {
        bool stopped_here = load->refused && load->output >= 0 && !rest.len;
        fprintf(stderr, "cellfs load: %s: %.*s%s\n", load->input_name, SLICE_ARGS(message),
                stopped_here ? " (loading stopped there, and what came before is kept)" : "");
        lost |= !only_counts_overwrites(message);
    }
    buffer_free(&messages);
    return lost && !strstr(watch->path, "/bad=skip/");
}

static int run_load(char **arguments, size_t count)
{
    (void)count;
    bool from_stdin = strcmp(arguments[0], "-") == 0;
    Load load = {from_stdin ? "standard input" : arguments[0], arguments[1], .input = STDIN_FILENO};
    if (!from_stdin && (load.input = open(arguments[0], O_RDONLY | O_CLOEXEC)) < 0)
        return error_from_errno("%s", arguments[0]);
    ErrorWatch watch;
    error_watch_start(&watch, load.output_name);
    Failure failure = {0};
    failure_keep(&failure, copy_to_output(&load));
    bool lost = print_messages(&load, &watch);
    error_watch_free(&watch);
    close(load.input);
    ZSTD_freeDCtx(load.decompressor);
    buffer_free(&load.packed);
    buffer_free(&load.text);
    return lost && (load.refused || !failure.result) ? EXIT_FAILURE : failure_raise(&failure);
}

const Subcommand load_command = {
    .name = "load",
    .usage = "FILE DEST",
    .summary = "Append a file to a bulk file, showing progress",
    .details =
        "Like cat FILE >> DEST, but FILE may be compressed with zstd, or be - for standard input,\n"
        "and whatever the mount has to say about its records is printed.\n",
    .least = 2,
    .most = 2,
    .run = run_load,
};
