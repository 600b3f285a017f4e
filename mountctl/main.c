/* `cellfs`: finds the subcommand, reads its options, and reports how it ended. */
#include "engine/base/memory.h"
#include "fs/text/words.h"
#include "mountctl/command.h"

#include <stdio.h>

static const Subcommand *const commands[] = {
    &mount_command,  &unmount_command, &status_command, &get_command,
    &incr_command,   &cas_command,     &load_command,   &key_command,
    &escape_command, &backup_command,  &check_command,  &salvage_command,
};

static void print_commands(FILE *to)
{
    fputs("cellfs: wide-column tables and time series, mounted as a filesystem\n\n"
          "Usage: cellfs COMMAND [ARGUMENT...]\n\n",
          to);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        int room = 30 - (int)strlen(commands[i]->name);
        fprintf(to, "  %s %-*s %s\n", commands[i]->name, room, commands[i]->usage,
                commands[i]->summary);
    }
    fputs("\n`cellfs COMMAND --help` says more, and so does the README at the top of a mount.\n",
          to);
}

static int print_help(const Subcommand *command)
{
    printf("Usage: cellfs %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    if (command->details)
        printf("\n%s", command->details);
    return EXIT_SUCCESS;
}

static int print_version(void)
{
    puts("cellfs " CELLFS_VERSION);
    return EXIT_SUCCESS;
}

static int refuse_usage(const Subcommand *command)
{
    fprintf(stderr, "cellfs %s: %s\nUsage: cellfs %s %s\n", command->name, error_message(),
            command->name, command->usage);
    return EXIT_USAGE;
}

static int refuse_option(const Subcommand *command, const char *typed)
{
    Suggestion suggestion = {.typed = slice_of(typed)};
    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");
    for (const GOptionEntry *option = command->options; option && option->long_name; option++) {
        g_autofree char *name = g_strconcat("--", option->long_name, NULL);
        suggestion_offer(&suggestion, name);
    }
    return error_set(EINVAL, "unknown option %s%s", QUOTE(suggestion.typed),
                     *suggestion.text ? suggestion.text
                                      : "; put -- before an argument that starts with -");
}

/* GLib leaves what it does not know, so that "-5" can be an argument. Sorts that out. */
static int check_arguments(const Subcommand *command, char **arguments, size_t *count)
{
    size_t kept = 0;
    bool literal = false;
    for (size_t i = 0; i < *count; i++) {
        const char *word = arguments[i];
        if (!literal && strcmp(word, "--") == 0)
            literal = true;
        else if (!literal && word[0] == '-' && (word[1] == '-' || g_ascii_isalpha(word[1])))
            return refuse_option(command, word);
        else
            arguments[kept++] = arguments[i];
    }
    arguments[kept] = NULL;
    *count = kept;
    if (kept < command->least || kept > command->most)
        return error_set(EINVAL, "too %s arguments", kept < command->least ? "few" : "many");
    return 0;
}

/* `argv[0]` is passed over. */
static int run_command(const Subcommand *command, int argc, char **argv)
{
    gboolean help = false;
    gboolean version = false;
    const GOptionEntry common[] = {
        {"help", 'h', .arg_data = &help},
        {"version", 'V', .arg_data = &version},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) problem = NULL;
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, common, NULL);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        error_describe("%s", problem->message);
        return refuse_usage(command);
    }
    if (help || version)
        return help ? print_help(command) : print_version();
    size_t count = (size_t)argc - 1;
    if (check_arguments(command, argv + 1, &count) < 0)
        return refuse_usage(command);

    int status = command->run(argv + 1, count);
    if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        status = error_from_errno("standard output");
    if (status >= 0)
        return status;
    fprintf(stderr, "cellfs %s: %s\n", command->name, error_message());
    return command->answers_by_status ? EXIT_USAGE : EXIT_FAILURE;
}

static const Subcommand *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    return NULL;
}

static int refuse_command(const char *typed)
{
    Suggestion suggestion = {.typed = slice_of(typed)};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        suggestion_offer(&suggestion, commands[i]->name);
    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");
    fprintf(stderr, "cellfs: unknown command %s%s\n", QUOTE(suggestion.typed),
            *suggestion.text ? suggestion.text : "; see cellfs --help");
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    const Subcommand *command = find_command(word);
    if (command)
        return run_command(command, argc - 1, argv + 1);
    if (!strcmp(word, "--version") || !strcmp(word, "-V"))
        return print_version();
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        if (argc > 2 && (command = find_command(argv[2])))
            return print_help(command);
        print_commands(stdout);
        return EXIT_SUCCESS;
    }
    /* mount.fuse3 runs `cellfs STORE MNT -o OPTIONS`, for fstab and mount -t fuse.cellfs. */
    if (argc == 5 && !strcmp(argv[3], "-o") && strchr(word, '/'))
        return run_command(&mount_command, argc, argv);
    return refuse_command(word);
}
