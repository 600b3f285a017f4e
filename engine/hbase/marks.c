#include "engine/hbase/marks.h"

#include "engine/base/hash.h"

bool mark_is_needed(const Cell *cell)
{
    return cell->verbatim && !(cell->value.len && memchr(cell->value.data, '\n', cell->value.len));
}

void mark_qualifier(Slice family, Slice qualifier, Buffer *out)
{
    buffer_append(out, family);
    buffer_append_byte(out, ':');
    buffer_append(out, qualifier);
}

Cell mark_subject(const Cell *mark)
{
    Cell subject = {.row = mark->row, .qualifier = mark->qualifier, .time = mark->time};
    slice_cut(&subject.qualifier, ':', &subject.family);
    return subject;
}

void mark_value(const Cell *cell, uint64_t stamp, char value[MARK_SIZE])
{
    store64(store64(value, cell->verbatim ? hash_bytes(cell->value) : 0), stamp);
}

void marks_apply(Cells marks, Cells cells)
{
    for (size_t i = 0; i < marks.count; i++) {
        const Cell *mark = &marks.items[i];
        Cell subject = mark_subject(mark);
        Cells versions = cells_of_column(cells, subject.family, subject.qualifier);
        for (size_t j = 0; j < versions.count && mark->value.len == MARK_SIZE; j++) {
            Cell *cell = &versions.items[j];
            if (cell->time == mark->time)
                cell->verbatim = load64(mark->value.data) == hash_bytes(cell->value);
        }
    }
}
