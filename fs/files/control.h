/* `ctl` files: one command a line. Reading one lists its commands as comments. */
#pragma once

#include "fs/core/node.h"

#define ANY_NUMBER SIZE_MAX

typedef struct Command {
    const char *name;      /* may be several words; the longest name that matches wins */
    const char *arguments; /* for the listing: "KEY...", or "" */
    const char *help;
    size_t least; /* how many words may follow the name */
    size_t most;
    /* `words` are split at spaces and not decoded. Ctrl-C cancels it (engine/base/cancel.h). */
    int (*run)(Node *file, const Slice *words, size_t count);
} Command;

typedef struct ControlFile {
    NodeOps ops;
    const Command *commands; /* ends with a NULL name */
} ControlFile;

#define CONTROL_FILE(commands_)                                                                    \
    {                                                                                              \
        {.is_generated = true, .stat = control_stat, .open = control_open}, (commands_)            \
    }

int control_stat(Node *file, Attributes *attributes);
int control_open(Node *file, int flags, Handle **handle);
