#include "fs/files/text_file.h"

#include "fs/core/tree.h"
#include "fs/text/words.h"

typedef struct TextHandle {
    Handle handle;
    Node *file;
    Buffer contents;
    size_t charged;
    Buffer written; /* a value may come in more than one write */
    bool is_set;
} TextHandle;

enum { SETTING_BYTES_MAX = 256 };

static TextHandle *text_handle_of(Handle *handle)
{
    return CONTAINER_OF(handle, TextHandle, handle);
}

static const TextFile *kind_of(const Node *file)
{
    return CONTAINER_OF(file->ops, const TextFile, ops);
}

static ssize_t read_text(Handle *handle, const ReadRequest *request)
{
    return read_from_slice(request, buffer_slice(&text_handle_of(handle)->contents));
}

static uint64_t text_size(Handle *handle)
{
    return text_handle_of(handle)->contents.len;
}

static int write_setting(Handle *handle, uint64_t offset, Slice bytes)
{
    (void)offset;
    TextHandle *self = text_handle_of(handle);
    if (self->written.len + bytes.len > SETTING_BYTES_MAX)
        return error_set(EINVAL, "a setting is one short value");
    if (self->is_set && !text_trim(bytes).len) {
        self->written.len = 0;
        return 0;
    }
    buffer_append(&self->written, bytes);
    int result = kind_of(self->file)->set(self->file, text_trim(buffer_slice(&self->written)));
    self->is_set = result >= 0;
    if (result < 0 || slice_ends_with(bytes, SLICE("\n")))
        self->written.len = 0;
    return result;
}

static void close_text(Handle *handle)
{
    TextHandle *self = text_handle_of(handle);
    tree_charge(self->file->tree, &self->charged, 0);
    buffer_free(&self->contents);
    buffer_free(&self->written);
    free(self);
}

static const HandleOps text_ops = {.read = read_text, .size = text_size, .close = close_text};
static const HandleOps setting_ops = {
    .read = read_text, .write = write_setting, .size = text_size, .close = close_text};

Handle *text_handle_new(Node *file, Buffer *contents)
{
    TextHandle *self = NEW(TextHandle);
    self->handle.ops = &text_ops;
    self->file = file;
    self->contents = *contents;
    if (contents->capacity > 4 * KIB)
        tree_charge(file->tree, &self->charged, contents->capacity);
    *contents = (Buffer){0};
    return &self->handle;
}

int text_file_stat(Node *file, Attributes *attributes)
{
    Buffer contents = {0};
    int result = kind_of(file)->render(file, &contents);
    attributes->size = contents.len;
    buffer_free(&contents);
    return result;
}

int text_file_open(Node *file, int flags, Handle **handle)
{
    if (flags_write(flags) && !kind_of(file)->set)
        return error_set(EACCES, "it can only be read");
    Buffer contents = {0};
    int result = kind_of(file)->render(file, &contents);
    if (result < 0) {
        buffer_free(&contents);
        return result;
    }
    *handle = text_handle_new(file, &contents);
    if (flags_write(flags))
        (*handle)->ops = &setting_ops;
    return 0;
}
