/* The daemon's log, for what happens with no caller to tell. It goes to stderr until detached. */
#pragma once

__attribute__((format(printf, 1, 2))) void log_error(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);

/* Sends all later lines to syslog. */
void log_use_syslog(void);
