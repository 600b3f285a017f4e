/* `cellfs mount`: its options, and readying the store and the mount point for the daemon. */
#include "engine/lsm/lsm.h"
#include "fs/text/number.h"
#include "fs/text/times.h"
#include "fs/text/words.h"
#include "mountctl/command.h"
#include "mountctl/daemon.h"
#include "mountctl/mounts.h"
#include "mountctl/paths.h"

#include <grp.h>
#include <unistd.h>

#define MEMORY_MIN (4 * MIB)

static gboolean foreground;
static char **option_lists;

/* ---- -o ---- */

static int set_memory(DaemonOptions *options, Slice value)
{
    uint64_t bytes = 0;
    int result = size_parse(value, &bytes);
    options->memory = bytes;
    return result >= 0 && bytes < MEMORY_MIN ? error_set(EINVAL, "it must be at least 4M") : result;
}

static int set_group(DaemonOptions *options, Slice value)
{
    g_autofree char *name = g_strndup(value.data, value.len);
    const struct group *group = getgrnam(name);
    uint64_t number = group ? group->gr_gid : 0;
    if (!group && (!unsigned_parse(value, &number) || number >= UINT32_MAX))
        return error_set(EINVAL, "there is no group %s", QUOTE(value));
    options->mount.gid = (gid_t)number;
    return 0;
}

static int set_timeout(DaemonOptions *options, Slice value)
{
    int result = duration_parse(value, &options->timeout);
    if (result >= 0 && (options->timeout < SECOND || options->timeout > HOUR))
        return error_set(EINVAL, "it must be from 1s to 1h");
    return result;
}

static int set_cell_max(DaemonOptions *options, Slice value)
{
    uint64_t bytes = 0;
    int result = size_parse(value, &bytes);
    options->cell_max = bytes;
    return result >= 0 && bytes < MIB ? error_set(EINVAL, "it must be at least 1M") : result;
}

typedef struct MountOption {
    const char *name;
    int (*set)(DaemonOptions *options, Slice value); /* for one that takes a value */
    size_t flag;                                     /* else the offset of a bool to set */
} MountOption;

static const MountOption mount_options[] = {
    {"memory", .set = set_memory},
    {"gid", .set = set_group},
    {"sync", .flag = offsetof(DaemonOptions, sync)},
    {"ro", .flag = offsetof(DaemonOptions, read_only)},
    {"allow_other", .flag = offsetof(DaemonOptions, mount.allow_other)},
    {"timeout", .set = set_timeout},
    {"max_cell", .set = set_cell_max},
    {"drop_foreign", .flag = offsetof(DaemonOptions, drop_foreign)},
};

/* What mount(8) adds or passes on. The mount is always nodev and nosuid. */
static const char *const ignored_options[] = {
    "rw",     "defaults", "async", "dev",     "nodev",    "suid", "nosuid",
    "exec",   "noexec",   "atime", "noatime", "relatime", "auto", "noauto",
    "nofail", "_netdev",  "user",  "users",   "nouser",   NULL,
};

static int apply_option(DaemonOptions *options, const char *text)
{
    if (!*text || g_strv_contains(ignored_options, text) || g_str_has_prefix(text, "x-"))
        return 0;
    Slice value = slice_of(text);
    Suggestion suggestion = {0};
    bool has_value = slice_cut(&value, '=', &suggestion.typed);
    for (const MountOption *option = mount_options;
         option < mount_options + COUNT_OF(mount_options); option++) {
        suggestion_offer(&suggestion, option->name);
        if (!slice_is(suggestion.typed, option->name))
            continue;
        if (has_value != (option->set != NULL))
            return error_set(EINVAL, "-o %s takes %s value", option->name, has_value ? "no" : "a");
        if (!option->set) {
            *(bool *)((char *)options + option->flag) = true;
            return 0;
        }
        int result = option->set(options, value);
        return result < 0 ? error_wrap(result, "-o %s", option->name) : 0;
    }
    return error_set(EINVAL, "unknown mount option %s%s", QUOTE(suggestion.typed),
                     *suggestion.text ? suggestion.text : "; see cellfs mount --help");
}

static int apply_options(DaemonOptions *options)
{
    int result = 0;
    for (char **list = option_lists; list && *list && result >= 0; list++) {
        g_auto(GStrv) texts = g_strsplit(*list, ",", 0);
        for (char **text = texts; *text && result >= 0; text++)
            result = apply_option(options, *text);
    }
    return result;
}

/* ---- mount ---- */

static int prepare_mount_point(const char *path)
{
    g_autofree char *top = mount_containing(path);
    if (top && strcmp(top, path) == 0 && mount_is_dead(top))
        return mount_remove(top, true);
    if (top)
        return error_set(EBUSY, "a store is already mounted at %s; run cellfs unmount first", top);
    return g_mkdir_with_parents(path, 0777) == 0 ? 0 : error_from_errno("%s", path);
}

static int prepare_store(const char *store, const DaemonOptions *options)
{
    if (options->timeout || options->cell_max || options->drop_foreign)
        return error_set(EINVAL, "timeout, max_cell and drop_foreign are options for hbase://");
    if (path_is_within(store, options->mount.path) || path_is_within(options->mount.path, store))
        return error_set(EINVAL, "the store and the mount point may not lie one inside the other");
    g_autofree char *parent = g_path_get_dirname(store);
    if (!options->read_only && g_mkdir_with_parents(parent, 0777) != 0)
        return error_from_errno("%s", parent);
    return 0;
}

static int run_mount(char **arguments, size_t count)
{
    (void)count;
    if (!*arguments[0] || !*arguments[1])
        return error_set(EINVAL, "a path is empty");
    bool is_url = strstr(arguments[0], "://") && *arguments[0] != '/';
    g_autofree char *store = is_url ? g_strdup(arguments[0]) : path_resolve(arguments[0]);
    g_autofree char *path = path_resolve(arguments[1]);
    DaemonOptions options = {{store, path, .gid = getgid()}, .memory = LSM_MEMORY_DEFAULT};
    int result = apply_options(&options);
    if (result >= 0 && !is_url)
        result = prepare_store(store, &options);
    if (result >= 0)
        result = prepare_mount_point(path);
    if (result >= 0)
        result = foreground ? daemon_run(&options) : daemon_start(&options);
    return result;
}

const Subcommand mount_command = {
    .name = "mount",
    .usage = "STORE MNT [-f] [-o LIST]",
    .summary = "Mount a store, making it if need be",
    .details = "STORE is a directory, or hbase://HOST:PORT[,HOST:PORT...][/NAMESPACE] for HBase's\n"
               "Thrift2 gateways.\n\n"
               "  -f, --foreground    stay in the foreground, and log to standard error\n"
               "  -o, --options LIST  any of these, between commas:\n"
               "      memory=SIZE     the daemon's memory budget (512M)\n"
               "      sync            make every write wait for the disk\n"
               "      ro              change nothing\n"
               "      allow_other     let other users read, and the group write\n"
               "      gid=GROUP       that group\n"
               "      timeout=TIME    HBase: how long to try a gateway (10s)\n"
               "      max_cell=SIZE   HBase: the largest cell that the cluster takes (10M)\n"
               "      drop_foreign    HBase: allow rm -r and drop of other clients' tables\n",
    .options =
        (const GOptionEntry[]){
            {"foreground", 'f', .arg_data = &foreground},
            {"options", 'o', .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &option_lists},
            {0},
        },
    .least = 2,
    .most = 2,
    .run = run_mount,
};
