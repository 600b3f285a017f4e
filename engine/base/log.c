#include "engine/base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <syslog.h>

static atomic_bool to_syslog;

__attribute__((format(printf, 2, 0))) static void log_line(int priority, const char *format,
                                                           va_list arguments)
{
    char line[1024];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *at = line; *at; at++) { /* a path must not start a line, or speak to a terminal */
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    }
    if (to_syslog)
        syslog(priority, "%s", line);
    else
        fprintf(stderr, "cellfs: %s\n", line);
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(LOG_ERR, format, arguments);
    va_end(arguments);
}

void log_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(LOG_NOTICE, format, arguments);
    va_end(arguments);
}

void log_use_syslog(void)
{
    openlog("cellfs", LOG_PID, LOG_DAEMON);
    to_syslog = true;
}
