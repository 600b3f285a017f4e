#include "fs/tables/put/put.h"

#include "engine/base/hash.h"
#include "fs/tables/families.h"
#include "fs/tables/table_directory.h"
#include "fs/tables/table_files.h"

#include <inttypes.h>

static int check_view(const TableView *view)
{
    TableView rest = *view;
    if (view->family.len && view->columns.count == 1 &&
        view->columns.items[0].family.data == view->family.data)
        rest.scan.column_count = 0;
    if (table_view_selects(&rest) || view->view.follow)
        return error_set(EINVAL, "this view is for reading; one for writing takes family=, key=, "
                                 "header=, bad=, encoding= and tz=");
    return 0;
}

int put_open(Node *file, const SinkOps *ops, size_t size, Sink **sink)
{
    Put *put = memory_zeroed(1, size);
    put->sink = (Sink){ops, &put->view.view, .record_max = RECORD_BYTES_MAX};
    put->file = file;
    put->table = table_of(file);
    int result = table_view_read(&put->view, file);
    put->view.view.times.unit = UNIT_MILLISECOND;
    if (result >= 0)
        result = check_view(&put->view);
    if (result < 0)
        put_close(&put->sink);
    else
        *sink = &put->sink;
    return result;
}

int put_commit(Sink *sink)
{
    Put *put = put_of(sink);
    int result = table_write(put->table, &put->batch);
    if (result >= 0)
        repeats_add(&put->repeats, put->file->tree, put->keys.items, put->keys.count);
    put->keys.count = 0;
    batch_clear(&put->batch);
    if (put->batch.records.capacity > 16 * MIB)
        batch_free(&put->batch);
    return result;
}

int put_report_repeats(Put *put, const char *remedy)
{
    const Repeats *repeats = &put->repeats;
    if (!repeats->count)
        return 0;
    return error_set(EEXIST, "%s%" PRIu64 " record%s overwrote earlier ones of the same import; %s",
                     repeats->forgot ? "at least " : "", repeats->count,
                     repeats->count == 1 ? "" : "s", remedy);
}

void put_close(Sink *sink)
{
    Put *put = put_of(sink);
    repeats_free(&put->repeats, put->file->tree);
    vector_free(&put->keys);
    batch_free(&put->batch);
    buffer_free(&put->scratch);
    buffer_free(&put->bare_family);
    table_view_free(&put->view);
    free(put);
}

/* A family may have been declared since the file was opened. */
static int refresh_schema(Put *put)
{
    put->checked_family = SLICE_EMPTY;
    schema_free(&put->view.schema);
    return table_schema(put->table, &put->view.schema);
}

int put_check_family_slowly(Put *put, Slice family)
{
    const Family *found = schema_find_family(&put->view.schema, family);
    int result = found ? 0 : refresh_schema(put);
    if (!found && result >= 0)
        result = family_find(&put->view.schema, family, &found);
    if (found)
        put->checked_family = slice_of(found->name);
    return result;
}

static int find_bare_family(Put *put, Slice name)
{
    TableView *view = &put->view;
    int result = view->schema.families.count ? 0 : refresh_schema(put);
    if (result < 0)
        return result;
    Slice only = table_view_bare_family(view);
    if (!view->schema.families.count)
        return error_set(ENOENT, "the table has no family; declare one with mkdir in families/");
    if (!only.len)
        return error_set(EINVAL,
                         "the column %s has no family, and the table has several; name it "
                         "F:Q, or use the view family=F",
                         QUOTE(name));
    buffer_assign(&put->bare_family, only);
    return 0;
}

int put_parse_column(Put *put, Slice name, Cell *cell)
{
    cell->qualifier = name;
    bool has_colon = slice_cut(&cell->qualifier, ':', &cell->family);
    if (has_colon && (!put->view.family.len || schema_find_family(&put->view.schema, cell->family)))
        return put_check_family(put, cell->family);
    int result = put->bare_family.len ? 0 : find_bare_family(put, name);
    cell->family = buffer_slice(&put->bare_family);
    cell->qualifier = name;
    return result;
}

int put_parse_time(Put *put, Slice text, int64_t *time)
{
    *time = TIME_AUTO;
    if (!text.len)
        return 0;
    Instant instant;
    int result = time_parse(text, &put->view.view.times, &instant);
    if (result >= 0 &&
        (!instant_count(instant, UNIT_MICROSECOND, time) || *time < 0 || *time > TIME_MAX))
        return error_set(ERANGE,
                         "the time %s is not between 1970 and 9999; a number is taken as "
                         "milliseconds",
                         QUOTE(text));
    return result;
}

int put_join_key(Put *put, const Slice *values, size_t count, Slice *key)
{
    put->scratch.len = 0;
    for (size_t i = 0; i < count; i++) {
        if (!values[i].len)
            return error_set(EINVAL,
                             "the key is empty; choose its column with the view key=COLUMN, "
                             "or leave such records out with bad=skip");
        if (i)
            buffer_append_byte(&put->scratch, '_');
        buffer_append(&put->scratch, values[i]);
    }
    *key = buffer_slice(&put->scratch);
    return 0;
}

void put_note_record(Put *put, Slice key, int64_t time)
{
    vector_push(&put->keys, hash_seeded(key, (uint64_t)(time - TIME_AUTO)));
}
