#include "fs/files/control.h"

#include "engine/base/cancel.h"
#include "fs/core/caller.h"
#include "fs/core/tree.h"
#include "fs/core/view.h"
#include "fs/text/words.h"

enum { COMMAND_BYTES_MAX = 4 << 20 };

static const Command *commands_of(const Node *file)
{
    return CONTAINER_OF(file->ops, const ControlFile, ops)->commands;
}

static void render_commands(const Node *file, Buffer *out)
{
    for (const Command *command = commands_of(file); command->name; command++) {
        int room = 32 - (int)strlen(command->name);
        buffer_printf(out, "# %s %-*s %s\n", command->name, room, command->arguments,
                      command->help);
    }
}

/* ---- One command, run as a task so that Ctrl-C need not wait for it to notice ---- */

typedef struct Job {
    Task task;
    Node *file;
    char *line;
    SliceList words;
    const Command *command;
    size_t name_words;
    atomic_bool cancelled;

    pthread_mutex_t lock;
    Event ended;
    bool done;
    Failure failure;
    atomic_size_t references;
} Job;

static void job_release(Job *job)
{
    if (!reference_drop(&job->references))
        return;
    node_release(job->file);
    vector_free(&job->words);
    free(job->line);
    free(job);
}

/* How many words the command's name takes, or 0 if they do not start with it. */
static size_t match_name(const Command *command, const SliceList *words)
{
    Slice name = slice_of(command->name);
    size_t count = 0;
    for (Slice word; text_next_word(&name, &word); count++) {
        if (count == words->count || !slice_equal(word, words->items[count]))
            return 0;
    }
    return count;
}

static int choose_command(Job *job)
{
    Suggestion suggestion = {.typed = job->words.items[0]};
    for (const Command *command = commands_of(job->file); command->name; command++) {
        size_t matched = match_name(command, &job->words);
        if (matched > job->name_words) {
            job->command = command;
            job->name_words = matched;
        }
        suggestion_offer(&suggestion, command->name);
    }
    const Command *command = job->command;
    if (!command)
        return error_set(EINVAL, "unknown command %s%s", QUOTE(suggestion.typed),
                         *suggestion.text ? suggestion.text : "; read ctl for the list");
    size_t count = job->words.count - job->name_words;
    if (count < command->least || count > command->most)
        return error_set(EINVAL, "wrong number of words; write: %s%s%s", command->name,
                         *command->arguments ? " " : "", command->arguments);
    return 0;
}

static void run_job(Task *task)
{
    Job *job = CONTAINER_OF(task, Job, task);
    cancel_watch(&job->cancelled);
    int result = job->command->run(job->file, job->words.items + job->name_words,
                                   job->words.count - job->name_words);
    cancel_watch(NULL);
    pthread_mutex_lock(&job->lock);
    failure_keep(&job->failure, result < 0 ? error_wrap(result, "%s", job->command->name) : 0);
    job->done = true;
    event_broadcast(&job->ended);
    pthread_mutex_unlock(&job->lock);
    job_release(job);
}

static int await_job(Job *job)
{
    job->references++;
    int result = task_start(&job->file->tree->tasks, &job->task);
    if (result < 0) {
        job->references--;
        return result;
    }
    pthread_mutex_lock(&job->lock);
    while (!job->done && result >= 0)
        result = event_wait(&job->ended, &job->lock, NO_DEADLINE);
    if (job->done)
        result = failure_raise(&job->failure);
    job->cancelled = true;
    pthread_mutex_unlock(&job->lock);
    return result;
}

static int run_line(Node *file, Slice line)
{
    line = text_trim(line);
    if (!line.len || *line.data == '#')
        return 0;
    Job *job = NEW(Job);
    job->task.run = run_job;
    job->file = node_retain(file);
    job->line = memory_copy(line.data, line.len);
    job->references = 1;
    pthread_mutex_init(&job->lock, NULL);
    line.data = job->line;
    Slice word;
    text_next_word(&line, &word);
    do
        vector_push(&job->words, word);
    while (text_next_word(&line, &word));
    int result = choose_command(job);
    if (result >= 0)
        result = await_job(job);
    job_release(job);
    return result;
}

/* ---- The open file ---- */

typedef struct ControlHandle {
    Handle handle;
    Node *file;
    Buffer line; /* the start of one that a write cut */
    bool broken;
} ControlHandle;

static ControlHandle *control_of(Handle *handle)
{
    return CONTAINER_OF(handle, ControlHandle, handle);
}

static int run_pending(ControlHandle *self)
{
    int result = run_line(self->file, buffer_slice(&self->line));
    self->line.len = 0;
    return result;
}

/* `printf flush` means a whole command, but a program that writes blocks may cut one anywhere. */
static bool may_be_cut(Slice bytes)
{
    return bytes.len == 1 || bytes.len % 512 == 0;
}

static int write_commands(Handle *handle, uint64_t offset, Slice bytes)
{
    (void)offset;
    ControlHandle *self = control_of(handle);
    if (self->broken)
        return error_set(EINVAL, "an earlier command on this descriptor failed; open ctl again");
    int result = 0;
    for (Slice rest = bytes; rest.len && result >= 0;) {
        Slice part;
        bool whole = slice_cut(&rest, '\n', &part) || !may_be_cut(bytes);
        buffer_append(&self->line, part);
        if (self->line.len > COMMAND_BYTES_MAX)
            result = error_set(E2BIG, "a command has at most 4 MiB");
        else if (whole)
            result = run_pending(self);
    }
    if (result < 0) {
        self->line.len = 0;
        self->broken = may_be_cut(bytes) && !slice_ends_with(bytes, SLICE("\n"));
    }
    return result;
}

static int flush_commands(Handle *handle)
{
    ControlHandle *self = control_of(handle);
    if (self->line.len && caller_is_dying())
        self->line.len = 0;
    return run_pending(self);
}

static ssize_t read_commands(Handle *handle, const ReadRequest *request)
{
    Buffer listing = {0};
    render_commands(control_of(handle)->file, &listing);
    ssize_t len = read_from_slice(request, buffer_slice(&listing));
    buffer_free(&listing);
    return len;
}

static void close_control(Handle *handle)
{
    buffer_free(&control_of(handle)->line);
    free(control_of(handle));
}

static const HandleOps control_ops = {.read = read_commands,
                                      .write = write_commands,
                                      .flush = flush_commands,
                                      .close = close_control};

int control_stat(Node *file, Attributes *attributes)
{
    Buffer listing = {0};
    render_commands(file, &listing);
    attributes->size = listing.len;
    buffer_free(&listing);
    return 0;
}

int control_open(Node *file, int flags, Handle **handle)
{
    (void)flags;
    ControlHandle *self = NEW(ControlHandle);
    self->handle.ops = &control_ops;
    self->file = file;
    *handle = &self->handle;
    return 0;
}
