#include "fs/tables/scan/row_writer.h"

void key_column_name(const TableView *view, Buffer *name)
{
    buffer_assign(name, view->key.count ? view->key.items[0] : SLICE("row"));
    for (size_t i = 1; i < view->key.count; i++) {
        buffer_append_byte(name, '_');
        buffer_append(name, view->key.items[i]);
    }
}

void column_name(const TableView *view, Slice key_name, Slice family, Slice qualifier, Buffer *name)
{
    name->len = 0;
    if (!qualifier.len || !slice_equal(family, table_view_bare_family(view)) ||
        memchr(qualifier.data, ':', qualifier.len) || slice_equal(qualifier, key_name)) {
        buffer_append(name, family);
        buffer_append_byte(name, ':');
    }
    buffer_append(name, qualifier);
}
