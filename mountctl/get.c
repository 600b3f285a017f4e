/* `cellfs get`: rows by key, pipelined through the table's `ops`. */
#include "fs/text/name.h"
#include "fs/text/tsv.h"
#include "fs/text/words.h"
#include "mountctl/command.h"
#include "mountctl/io.h"
#include "mountctl/refusals.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#define ERROR_REPLY SLICE("error ")
#define PIPELINE_BYTES (256 * KIB)

/* One open of `ops`. There are two, so that one's replies are printed while the other is busy. */
typedef struct Channel {
    const char *path;
    int ops;
    Buffer replies;
    pthread_t printer;
    bool is_printing;
    Failure failure;
} Channel;

typedef struct Getter {
    const char *table;
    bool has_ops; /* else it may not be written, and each row is read through a view */
    Channel channels[2];
    size_t turn;
    Buffer requests;
} Getter;

static int print(Slice lines)
{
    return write_all(STDOUT_FILENO, lines) ? 0 : error_from_errno("standard output");
}

/* Prints the whole lines of `replies` that are cells, and keeps what is left of the last. */
static int print_cells(Buffer *replies)
{
    Slice rest = text_whole_lines(buffer_slice(replies));
    size_t len = rest.len;
    char *to = replies->data;
    Slice failure = {0};
    for (Slice line; !failure.len && slice_cut(&rest, '\n', &line);) {
        if (slice_starts_with(line, ERROR_REPLY) && !memchr(line.data, '\t', line.len))
            failure = slice_skip(line, ERROR_REPLY.len);
        else if (!slice_equal(line, SLICE("ok")))
            to = (char *)memmove(to, line.data, line.len + 1) + line.len + 1;
    }
    int result = print(slice_between(replies->data, to));
    if (failure.len)
        result = error_set(EIO, "%.*s", SLICE_ARGS(failure));
    buffer_consume(replies, len);
    return result;
}

static void *print_replies(void *argument)
{
    Channel *channel = argument;
    int result = 0;
    ssize_t len = 0;
    while (result >= 0 && (len = read_more(channel->ops, &channel->replies, PIPELINE_BYTES)) > 0)
        result = print_cells(&channel->replies);
    failure_keep(&channel->failure, len < 0 ? path_failure(channel->path) : result);
    return NULL;
}

static int await_printer(Channel *channel)
{
    if (channel->is_printing)
        pthread_join(channel->printer, NULL);
    channel->is_printing = false;
    return failure_raise(&channel->failure);
}

static int exchange(Getter *getter)
{
    Channel *channel = &getter->channels[getter->turn++ % 2];
    if (!write_all(channel->ops, buffer_slice(&getter->requests)))
        return path_failure(channel->path);
    getter->requests.len = 0;
    int result = await_printer(&getter->channels[getter->turn % 2]);
    if (result < 0)
        return result;
    errno = pthread_create(&channel->printer, NULL, print_replies, channel);
    channel->is_printing = !errno;
    return errno ? error_from_errno("starting a thread") : 0;
}

static int get_through_view(Getter *getter, Slice escaped)
{
    Buffer *key = &getter->requests;
    buffer_commit(key, tsv_unescape(buffer_reserve(key, escaped.len), escaped));
    Buffer name = buffer_of(SLICE("row="));
    percent_encode(buffer_slice(key), &name);
    buffer_append(&name, SLICE("/scan.tsv"));
    Buffer cells = {0};
    int result = file_slurp(getter->table, buffer_text(&name), &cells);
    if (result >= 0)
        result = print(buffer_slice(&cells));
    key->len = 0;
    buffer_free(&cells);
    buffer_free(&name);
    return result;
}

static int get_row(Getter *getter, Slice key)
{
    if (!key.len)
        return 0;
    if (memchr(key.data, '\t', key.len))
        return error_set(EINVAL, "the key %s has a tab; write that as \\t", QUOTE(key));
    if (!getter->has_ops)
        return get_through_view(getter, key);
    buffer_append(&getter->requests, SLICE("get\t"));
    buffer_append(&getter->requests, key);
    buffer_append_byte(&getter->requests, '\n');
    return 0;
}

static int get_lines(Getter *getter, Slice lines)
{
    int result = 0;
    for (size_t used = 0; lines.len && result >= 0; lines = slice_skip(lines, used))
        result = get_row(getter, text_first_line(lines, &used));
    return result >= 0 && getter->requests.len ? exchange(getter) : result;
}

static int get_input(Getter *getter)
{
    Buffer input = {0};
    int result = 0;
    for (ssize_t len = 1; len > 0 && result >= 0;) {
        bool at_start = !input.capacity;
        len = read_more(STDIN_FILENO, &input, PIPELINE_BYTES);
        if (at_start && slice_starts_with(buffer_slice(&input), UTF8_BOM))
            buffer_consume(&input, UTF8_BOM.len);
        Slice lines = len ? text_whole_lines(buffer_slice(&input)) : buffer_slice(&input);
        result = len < 0 ? error_from_errno("standard input") : get_lines(getter, lines);
        buffer_consume(&input, lines.len);
        if (result >= 0 && input.len > PIPELINE_BYTES)
            result = error_set(ENAMETOOLONG, "a line is longer than any row key");
    }
    buffer_free(&input);
    return result;
}

static int run_get(char **arguments, size_t count)
{
    g_autofree char *path = g_build_filename(arguments[0], "ops", NULL);
    g_autofree char *keys = g_strjoinv("\n", arguments + 1);
    Getter getter = {.table = arguments[0], .has_ops = true};
    Failure failure = {0};
    for (size_t i = 0; i < COUNT_OF(getter.channels); i++) {
        int ops = open(path, O_RDWR | O_CLOEXEC);
        if (ops < 0 && errno != EROFS && errno != EACCES)
            failure_keep(&failure, path_failure(path));
        getter.channels[i] = (Channel){.path = path, .ops = ops};
        getter.has_ops &= ops >= 0;
    }
    if (!failure.result)
        failure_keep(&failure,
                     count == 1 ? get_input(&getter) : get_lines(&getter, slice_of(keys)));
    for (Channel *channel = getter.channels; channel < getter.channels + COUNT_OF(getter.channels);
         channel++) {
        failure_keep(&failure, await_printer(channel));
        if (channel->ops >= 0)
            close(channel->ops);
        buffer_free(&channel->replies);
    }
    buffer_free(&getter.requests);
    return failure_raise(&failure);
}

const Subcommand get_command = {
    .name = "get",
    .usage = "TABLEDIR [ROW...]",
    .summary = "Print rows as scan.tsv lines",
    .details =
        "With no ROW, the keys are read from standard input, one a line. Keys are written as in\n"
        "scan.tsv, and a row that does not exist prints nothing. TABLEDIR may be a view, such\n"
        "as tables/users/columns=info.\n",
    .least = 1,
    .most = ANY_COUNT,
    .run = run_get,
};
