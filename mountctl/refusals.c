#include "mountctl/refusals.h"

#include "engine/base/error.h"
#include "engine/io/clock.h"
#include "fs/text/times.h"
#include "fs/text/utf8.h"
#include "mountctl/io.h"
#include "mountctl/mounts.h"
#include "mountctl/paths.h"
#include "mountctl/stats.h"

void error_watch_start(ErrorWatch *watch, const char *path)
{
    watch->path = path_resolve(path);
    watch->top = mount_containing(watch->path);
    watch->count = watch->top ? stats_fetch(watch->top, "errors_total") : 0;
}

void error_watch_free(ErrorWatch *watch)
{
    g_free(watch->top);
    g_free(watch->path);
}

/* Takes apart "TIME PATH: MESSAGE", if PATH is the watched one or a directory above it. */
static bool parse_error(const ErrorWatch *watch, Slice line, Slice *time, Slice *message)
{
    slice_cut(&line, ' ', time);
    Slice watched =
        slice_skip(slice_of(watch->path), MIN(strlen(watch->top) + 1, strlen(watch->path)));
    size_t shared = slice_shared(line, watched);
    *message = slice_skip(line, MIN(shared + 2, line.len));
    return slice_starts_with(slice_skip(line, shared), SLICE(": ")) &&
           (shared == watched.len || watched.data[shared] == '/');
}

void error_watch_read(const ErrorWatch *watch, Buffer *messages)
{
    Buffer log = {0};
    uint64_t added = watch->top ? stats_fetch(watch->top, "errors_total") - watch->count : 0;
    if (added)
        file_slurp(watch->top, "errors", &log);
    Slice rest = buffer_slice(&log);
    size_t left = count_newlines(rest);
    for (Slice line, time, message; slice_cut(&rest, '\n', &line); left--) {
        if (left <= added && parse_error(watch, line, &time, &message))
            buffer_printf(messages, "%.*s\n", SLICE_ARGS(message));
    }
    buffer_free(&log);
}

int path_failure(const char *path)
{
    int code = errno;
    ErrorWatch watch;
    error_watch_start(&watch, path);
    Buffer log = {0};
    if (watch.top)
        file_slurp(watch.top, "errors", &log);
    Slice cause = slice_of(strerror(code));
    int64_t now = clock_wall(clock_system()) / SECOND;
    Slice rest = buffer_slice(&log);
    for (Slice line, time, message; slice_cut(&rest, '\n', &line);) {
        Instant logged;
        if (parse_error(&watch, line, &time, &message) &&
            time_parse(time, &(TimeContext){0}, &logged) >= 0 && logged.seconds >= now - 1)
            cause = message;
    }
    error_describe("%s: %.*s", path, SLICE_ARGS(cause));
    buffer_free(&log);
    error_watch_free(&watch);
    return error_negative(code);
}
