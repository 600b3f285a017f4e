/* `cellfs incr` and `cellfs cas`: one request to the `ops` of the cell's table. */
#include "fs/text/tsv.h"
#include "mountctl/command.h"
#include "mountctl/io.h"
#include "mountctl/mounts.h"
#include "mountctl/paths.h"
#include "mountctl/refusals.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { AT_TABLES, AT_TABLE, AT_ROWS, AT_ROW, AT_FAMILY, AT_QUALIFIER, CELL_DEPTH };

typedef struct CellClient {
    char *ops_path;
    int ops;
    Buffer request;
    Buffer reply;
} CellClient;

static void add_field(CellClient *client, const char *text)
{
    buffer_append_byte(&client->request, '\t');
    tsv_append(&client->request, slice_of(text));
}

static int exchange(CellClient *client)
{
    buffer_append_byte(&client->request, '\n');
    client->reply.len = 0;
    if (!write_all(client->ops, buffer_slice(&client->request))) {
        int code = errno;
        Slice prefix = SLICE("error ");
        if (read_more(client->ops, &client->reply, MIB) <= (ssize_t)prefix.len)
            return error_set(code, "%s: %s", client->ops_path, strerror(code));
        return error_set(code, "%.*s", (int)(client->reply.len - prefix.len - 1),
                         client->reply.data + prefix.len);
    }
    return read_more(client->ops, &client->reply, MIB) < 0 ? path_failure(client->ops_path) : 0;
}

/* Opens the table's ops, and starts a request: the verb, then the cell's row and column. */
static int begin_request(CellClient *client, const char *verb, const char *cell)
{
    g_autofree char *path = path_resolve(cell);
    g_autofree char *top = mount_containing(path);
    g_auto(GStrv) names =
        g_strsplit(top && path[strlen(top)] ? path + strlen(top) + 1 : "", "/", 0);
    if (g_strv_length(names) != CELL_DEPTH || strcmp(names[AT_TABLES], "tables") != 0 ||
        strcmp(names[AT_ROWS], "rows") != 0)
        return error_set(EINVAL, "%s is not a cell; its path is MNT/tables/T/rows/ROW/F/Q", cell);
    client->ops_path = g_build_filename(top, "tables", names[AT_TABLE], "ops", NULL);
    client->ops = open(client->ops_path, O_RDWR | O_CLOEXEC);
    if (client->ops < 0)
        return path_failure(client->ops_path);

    buffer_assign(&client->request, SLICE("locate"));
    for (size_t i = AT_ROW; i < CELL_DEPTH; i++)
        add_field(client, names[i]);
    int result = exchange(client);
    Slice line = buffer_slice(&client->reply);
    Slice row;
    Slice column;
    slice_cut(&line, '\t', &row);
    slice_cut(&line, '\t', &column);
    client->request.len = 0;
    buffer_printf(&client->request, "%s\t%.*s\t%.*s", verb, SLICE_ARGS(row), SLICE_ARGS(column));
    return result;
}

/* `arguments` are the cell, then the request's other fields. Always sets `reply`. */
static int request(const char *verb, char **arguments, Buffer *reply)
{
    CellClient client = {.ops = -1};
    int result = begin_request(&client, verb, arguments[0]);
    for (char **field = arguments + 1; *field; field++)
        add_field(&client, *field);
    if (result >= 0)
        result = exchange(&client);
    if (client.ops >= 0)
        close(client.ops);
    *reply = client.reply;
    buffer_free(&client.request);
    g_free(client.ops_path);
    return result;
}

static int run_incr(char **arguments, size_t count)
{
    (void)count;
    Buffer reply;
    int result = request("incr", arguments, &reply);
    if (result >= 0)
        fputs(buffer_text(&reply) + strlen("ok "), stdout);
    buffer_free(&reply);
    return result;
}

static int run_cas(char **arguments, size_t count)
{
    (void)count;
    Buffer reply;
    int result = request("cas", arguments, &reply);
    bool swapped = slice_is(buffer_slice(&reply), "ok\n");
    buffer_free(&reply);
    return result < 0 ? result : !swapped;
}

const Subcommand incr_command = {
    .name = "incr",
    .usage = "CELL [N]",
    .summary = "Add N (or 1) to a counter, and print the sum",
    .details =
        "CELL is a path like MNT/tables/T/rows/ROW/F/Q. One that does not exist counts as 0.\n",
    .least = 1,
    .most = 2,
    .run = run_incr,
};

const Subcommand cas_command = {
    .name = "cas",
    .usage = "CELL OLD NEW",
    .summary = "Set a cell to NEW if its value is OLD",
    .details = "Exits with 0 if it did, 1 if the value was not OLD, and 2 on an error.\n",
    .least = 3,
    .most = 3,
    .answers_by_status = true,
    .run = run_cas,
};
