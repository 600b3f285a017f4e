#include "engine/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

const char *buffer_text(Buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    for (size_t room = 64;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t len = (size_t)vsnprintf(buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        if (len < room) {
            buffer->len += len;
            return;
        }
        room = len + 1;
    }
}

void buffer_consume(Buffer *buffer, size_t len)
{
    buffer->len -= len;
    if (len && buffer->len)
        memmove(buffer->data, buffer->data + len, buffer->len);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
