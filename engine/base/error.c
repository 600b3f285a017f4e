#include "engine/base/error.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local char latest[ERROR_MESSAGE_SIZE];

void error_describe(const char *format, ...)
{
    char message[ERROR_MESSAGE_SIZE]; /* `latest` may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(latest, message, strlen(message) + 1);
}

int error_describe_errno(const char *format, ...)
{
    int code = errno;
    char context[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    char reason[128];
    error_describe("%s: %s", context, strerror_r(code, reason, sizeof reason));
    return code;
}

const char *error_message(void)
{
    return latest;
}

void error_clear(void)
{
    latest[0] = '\0';
}

/* The length of the printable character that `bytes` starts with, or 0. */
static size_t printable_length(Slice bytes)
{
    gunichar character = g_utf8_get_char_validated(bytes.data, (gssize)bytes.len);
    if (!g_unichar_validate(character) || !g_unichar_isprint(character))
        return 0;
    return (size_t)g_unichar_to_utf8(character, NULL);
}

Quoted error_quote(Slice bytes)
{
    enum { SHOWN = ERROR_QUOTE_SIZE / 2 };
    Quoted quoted = {"\""};
    size_t len = 1;
    while (bytes.len && len < SHOWN) {
        size_t printable = printable_length(bytes);
        if (printable) {
            memcpy(quoted.text + len, bytes.data, printable);
            len += printable;
        } else {
            len += (size_t)snprintf(quoted.text + len, 5, "\\x%02X", (uint8_t)bytes.data[0]);
        }
        bytes = slice_skip(bytes, printable ? printable : 1);
    }
    snprintf(quoted.text + len, sizeof quoted.text - len, "%s\"", bytes.len ? "..." : "");
    return quoted;
}

void failure_keep(Failure *failure, int result)
{
    if (result >= 0 || failure->result < 0)
        return;
    failure->result = result;
    memcpy(failure->message, latest, sizeof latest);
}

int failure_raise(const Failure *failure)
{
    if (failure->result < 0)
        memcpy(latest, failure->message, sizeof latest);
    return failure->result;
}
