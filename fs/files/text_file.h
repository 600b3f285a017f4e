/* Short files that are rendered whole when opened: reports, and settings, which can be written. */
#pragma once

#include "fs/core/node.h"

typedef struct TextFile {
    NodeOps ops;
    /* Appends the contents, with their final newline. */
    int (*render)(Node *file, Buffer *out);
    /* For a setting: takes the one value written, without the space around it. */
    int (*set)(Node *file, Slice value);
} TextFile;

#define SETTING_FILE(render_, set_)                                                                \
    {                                                                                              \
        {.is_generated = true, .stat = text_file_stat, .open = text_file_open}, (render_), (set_)  \
    }
#define TEXT_FILE(render_) SETTING_FILE((render_), NULL)

int text_file_stat(Node *file, Attributes *attributes);
int text_file_open(Node *file, int flags, Handle **handle);

/* A read-only handle on `contents`, which it takes over. */
Handle *text_handle_new(Node *file, Buffer *contents);
