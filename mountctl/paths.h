/* Paths as the user typed them, made fit to compare. */
#pragma once

#include <stdbool.h>

/* Absolute and with links resolved, as far as the path exists. Release it with g_free(). */
char *path_resolve(const char *path);

/* Whether `path` is `top` or lies below it. Both are resolved. */
bool path_is_within(const char *path, const char *top);
