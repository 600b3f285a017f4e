/* The subcommands of `cellfs`. main.c has the table of them. */
#pragma once

#include "engine/base/error.h"

#include <glib.h>

#define ANY_COUNT SIZE_MAX

enum { EXIT_USAGE = 2 };

typedef struct Subcommand {
    const char *name;
    const char *usage;           /* what follows the name */
    const char *summary;         /* one line */
    const char *details;         /* optional: more for its --help */
    const GOptionEntry *options; /* optional */
    size_t least;                /* how many arguments it takes */
    size_t most;
    bool answers_by_status; /* 1 means "no", so a failure must be 2 */
    /* `arguments` ends with NULL. Returns an exit status, or a negative errno whose message main()
     * prints. */
    int (*run)(char **arguments, size_t count);
} Subcommand;

extern const Subcommand mount_command;
extern const Subcommand unmount_command;
extern const Subcommand status_command;
extern const Subcommand get_command;
extern const Subcommand incr_command;
extern const Subcommand cas_command;
extern const Subcommand load_command;
extern const Subcommand key_command;
extern const Subcommand escape_command;
extern const Subcommand backup_command;
extern const Subcommand check_command;
extern const Subcommand salvage_command;
