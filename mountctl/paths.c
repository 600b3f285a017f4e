#include "mountctl/paths.h"

#include <glib.h>

char *path_resolve(const char *path)
{
    g_autofree char *head = g_strdup(path);
    g_autoptr(GString) tail = g_string_new("");
    char resolved[PATH_MAX];
    while (!realpath(head, resolved)) {
        size_t len = strlen(head);
        while (len > 1 && head[len - 1] == '/')
            head[--len] = '\0';
        g_autofree char *name = g_path_get_basename(head);
        g_autofree char *whole = head;
        head = g_path_get_dirname(whole);
        if (strcmp(head, whole) == 0)
            return g_canonicalize_filename(path, NULL);
        g_string_prepend_c(g_string_prepend(tail, name), '/');
    }
    return g_canonicalize_filename(g_string_prepend_c(tail, '.')->str, resolved);
}

bool path_is_within(const char *path, const char *top)
{
    size_t len = strlen(top);
    return strncmp(path, top, len) == 0 && (!path[len] || path[len] == '/' || len == 1);
}
