#include "fs/core/error_log.h"

#include "fs/text/hex.h"
#include "fs/text/times.h"
#include "fs/text/utf8.h"

void error_log_init(ErrorLog *log)
{
    *log = (ErrorLog){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void error_log_free(ErrorLog *log)
{
    for (size_t i = 0; i < ERROR_LOG_LINES; i++)
        buffer_free(&log->lines[i]);
}

/* Nothing that a user typed may start a line of its own, or speak to a terminal. */
static void append_printable(Buffer *out, Slice text)
{
    while (text.len) {
        size_t len = utf8_character_length(text);
        if (len && !g_unichar_iscntrl(g_utf8_get_char(text.data))) {
            buffer_append(out, slice_head(text, len));
        } else {
            len = 1;
            buffer_append(out, SLICE("\\x"));
            buffer_commit(out, hex_format(buffer_reserve(out, 2), *text.data));
        }
        text = slice_skip(text, len);
    }
}

void error_log_add(ErrorLog *log, int64_t time, Slice path, const char *message)
{
    Instant instant = instant_of(time, UNIT_MICROSECOND);
    instant.nanos = 0;
    pthread_mutex_lock(&log->lock);
    Buffer *line = &log->lines[log->count++ % ERROR_LOG_LINES];
    line->len = 0;
    buffer_commit(line, time_format(buffer_reserve(line, TIME_TEXT_MAX), instant));
    buffer_append_byte(line, ' ');
    append_printable(line, path.len ? path : SLICE("."));
    buffer_append(line, SLICE(": "));
    append_printable(line, slice_of(message));
    buffer_append_byte(line, '\n');
    pthread_mutex_unlock(&log->lock);
}

void error_log_render(ErrorLog *log, Buffer *out)
{
    pthread_mutex_lock(&log->lock);
    for (size_t i = 0; i < ERROR_LOG_LINES; i++)
        buffer_append(out, buffer_slice(&log->lines[(log->count + i) % ERROR_LOG_LINES]));
    pthread_mutex_unlock(&log->lock);
}

uint64_t error_log_count(ErrorLog *log)
{
    pthread_mutex_lock(&log->lock);
    uint64_t count = log->count;
    pthread_mutex_unlock(&log->lock);
    return count;
}
