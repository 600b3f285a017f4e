#include "tsdb/ingest/import.h"
#include "tsdb/storage/meta.h"

#include <glib.h>
#include <inttypes.h>

/* All the fields of a series at one time go in one cell, and their names in another. */
enum { STRING_BYTES_MAX = VALUE_MAX / 4 * 3, FIELD_NAME_BYTES_MAX = VALUE_MAX / 4 };

static int check_name(const char *kind, Slice name)
{
    if (!name.len)
        return error_set(EINVAL, "a %s is empty", kind);
    if (name.len > SERIES_NAME_MAX)
        return error_set(EINVAL, "the %s %s has %zu bytes; the limit is %d", kind, QUOTE(name),
                         name.len, SERIES_NAME_MAX);
    if (!g_utf8_validate_len(name.data, name.len, NULL))
        return error_set(EINVAL, "the %s %s is not UTF-8 text", kind, QUOTE(name));
    return 0;
}

/* ---- Series ---- */

static int sort_tags(Point *point)
{
    if (point->tag_count > SERIES_TAG_MAX)
        return error_set(EINVAL, "a point has %zu tags; the limit is %d", point->tag_count,
                         SERIES_TAG_MAX);
    for (size_t i = 1; i < point->tag_count; i++) {
        Tag tag = point->tags[i];
        size_t at = i;
        int order = 1;
        for (; at && (order = slice_compare(point->tags[at - 1].key, tag.key)) > 0; at--)
            point->tags[at] = point->tags[at - 1];
        point->tags[at] = tag;
        if (!order)
            return error_set(EINVAL, "the tag %s is given twice", QUOTE(tag.key));
    }
    return 0;
}

/* After the limit's own message, names the likely cause. */
static int refuse_series(const Catalog *catalog, const char *setting)
{
    const Measurement *worst_measurement = NULL;
    const TagKey *worst = NULL;
    for (size_t i = 0; i < catalog->present.count; i++) {
        const Measurement *measurement = catalog->present.items[i];
        for (size_t j = 0; j < measurement->keys.count; j++) {
            if (measurement->keys.items[j]->values > (worst ? worst->values : 0)) {
                worst = measurement->keys.items[j];
                worst_measurement = measurement;
            }
        }
    }
    if (!worst)
        return error_set(EDQUOT, "%s; raise %s", error_message(), setting);
    return error_set(EDQUOT,
                     "%s; the tag %s of %s has the most values (%zu): make it a field, or raise %s",
                     error_message(), QUOTE(worst->name), QUOTE(worst_measurement->name),
                     worst->values, setting);
}

static int check_catalog_fits(const Ingest *ingest, const char *addition)
{
    const Database *database = ingest->database;
    size_t others = database->tsdb->catalog_bytes - database->catalog_charge;
    size_t limit = tsdb_catalog_limit(database->tsdb);
    if (others + catalog_bytes(ingest->catalog) <= limit)
        return 0;
    return error_set(
        EDQUOT, "a new %s would take the index of series past %zuM, its part of memory=", addition,
        limit / MIB);
}

static int check_room_for_series(const Ingest *ingest)
{
    uint64_t most = ingest->database->settings.max_series;
    if (ingest->catalog->series_count >= most) {
        error_describe("a new series would pass max_series (%" PRIu64 ")", most);
        return refuse_series(ingest->catalog, "max_series");
    }
    return check_catalog_fits(ingest, "series") < 0 ? refuse_series(ingest->catalog, "memory=") : 0;
}

static int check_new_series(Ingest *ingest, const Point *point)
{
    if (ingest->no_room.result == 0)
        failure_keep(&ingest->no_room, check_room_for_series(ingest));
    int result = failure_raise(&ingest->no_room);
    if (result == 0)
        result = check_name("measurement", point->measurement);
    size_t bytes = 0;
    for (size_t i = 0; result == 0 && i < point->tag_count; i++) {
        result = check_name("tag name", point->tags[i].key);
        if (result == 0)
            result = check_name("tag value", point->tags[i].value);
        bytes += point->tags[i].key.len + point->tags[i].value.len;
    }
    if (result == 0 && bytes > SERIES_STRING_MAX)
        return error_set(EINVAL, "a point's tags have %zu bytes; the limit is 4 MiB", bytes);
    return result;
}

int naming_find_subject(Ingest *ingest, Point *point, Subject *subject)
{
    int result = sort_tags(point);
    if (result < 0)
        return result;
    *subject = (Subject){catalog_find_measurement(ingest->catalog, point->measurement), NULL};
    if (subject->measurement)
        subject->series = catalog_find_series(ingest->catalog, subject->measurement, point->tags,
                                              point->tag_count);
    return subject->series ? 0 : check_new_series(ingest, point);
}

/* ---- Fields ---- */

static void note_unsaved(Ingest *ingest, Measurement *measurement)
{
    if (!measurement->unsaved)
        vector_push(&ingest->unsaved,
                    (Unsaved){measurement, measurement->fields.count, measurement->series.count});
    measurement->unsaved = true;
}

/* As slice_equal(), with no loop for the usual lengths: it is asked of every value written. */
static inline bool is_same_name(Slice a, Slice b)
{
    if (a.len != b.len || a.len < 4 || a.len > 16)
        return slice_equal(a, b);
    if (a.len < 8)
        return load32(a.data) == load32(b.data) &&
               load32(a.data + a.len - 4) == load32(b.data + b.len - 4);
    return load64(a.data) == load64(b.data) &&
           load64(a.data + a.len - 8) == load64(b.data + b.len - 8);
}

static int add_field(Ingest *ingest, Measurement *measurement, const PointField *given,
                     Field **field)
{
    int result = check_name("field name", given->name);
    if (result == 0 && measurement->series.count)
        result = check_catalog_fits(ingest, "field");
    if (result < 0)
        return result;
    if (measurement->fields.count == SERIES_FIELD_MAX ||
        measurement->name_bytes + given->name.len > FIELD_NAME_BYTES_MAX)
        return error_set(EINVAL,
                         "%s cannot have the field %s: the limits are %d fields, and 16 MiB for "
                         "their names",
                         QUOTE(measurement->name), QUOTE(given->name), SERIES_FIELD_MAX);
    note_unsaved(ingest, measurement);
    *field = catalog_add_field(ingest->catalog, measurement, given->name, given->type);
    return 0;
}

static int make_room_for_string(Ingest *ingest, Measurement *measurement, Field *field, size_t len)
{
    if (len > SERIES_STRING_MAX)
        return error_set(EINVAL, "a string has %zu bytes; the limit is 4 MiB", len);
    size_t longest = MIN(len + len / 4, SERIES_STRING_MAX);
    if (measurement->string_bytes + longest - field->longest > STRING_BYTES_MAX)
        return error_set(EINVAL, "the longest strings of %s's fields would together pass 48 MiB",
                         QUOTE(measurement->name));
    note_unsaved(ingest, measurement);
    measurement->string_bytes += longest - field->longest;
    field->longest = (uint32_t)longest;
    return 0;
}

static int find_field(Ingest *ingest, Measurement *measurement, const PointField *given,
                      Field **field)
{
    if (!*field || !is_same_name((*field)->name, given->name))
        *field = measurement_find_field(measurement, given->name);
    int result = *field ? 0 : add_field(ingest, measurement, given, field);
    if (result < 0)
        return result;
    if ((*field)->type != given->type)
        return error_set(
            EINVAL,
            "the field %s of %s is of type %s, and this value is %s; a field keeps its "
            "type, so convert the value or use another name",
            QUOTE(given->name), QUOTE(measurement->name), value_type_name((*field)->type),
            value_type_name(given->type));
    if (given->type != TYPE_STRING)
        return 0;
    if (measurement->has_stale_lengths)
        note_unsaved(ingest, measurement);
    if (given->text.len > (*field)->longest)
        return make_room_for_string(ingest, measurement, *field, given->text.len);
    return 0;
}

static int find_fields(Ingest *ingest, Measurement *measurement, const Point *point)
{
    size_t fields_before = measurement->fields.count;
    while (measurement->field_order.count < point->field_count)
        vector_push(&measurement->field_order, NULL);
    for (size_t i = 0; i < point->field_count; i++) {
        const PointField *given = &point->fields[i];
        Field **field = &measurement->field_order.items[i];
        if (*field && (*field)->type == given->type && given->type != TYPE_STRING &&
            is_same_name((*field)->name, given->name))
            continue;
        int result = find_field(ingest, measurement, given, field);
        if (result < 0) {
            measurement_truncate_fields(measurement, fields_before);
            return result;
        }
    }
    return 0;
}

int naming_admit(Ingest *ingest, const Point *point, Subject *subject)
{
    Catalog *catalog = ingest->catalog;
    if (!subject->measurement) {
        subject->measurement = catalog_add_measurement(catalog, ANY_ID, point->measurement);
        note_unsaved(ingest, subject->measurement);
    }
    int result = find_fields(ingest, subject->measurement, point);
    if (result < 0 || subject->series)
        return result;
    note_unsaved(ingest, subject->measurement);
    subject->series =
        catalog_add_series(catalog, ANY_ID, subject->measurement, point->tags, point->tag_count);
    return 0;
}

/* ---- Committing ---- */

int naming_save(Ingest *ingest)
{
    Buffer scratch = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < ingest->unsaved.count; i++) {
        const Unsaved *unsaved = &ingest->unsaved.items[i];
        const Measurement *measurement = unsaved->measurement;
        if (measurement->series.count)
            result = meta_put_measurement(&ingest->batch, measurement);
        for (size_t j = unsaved->series_before; result == 0 && j < measurement->series.count; j++) {
            const Series *series = ingest->catalog->series.items[measurement->series.items[j]];
            result = meta_put_series(&ingest->batch, ingest->catalog, series, &scratch);
        }
    }
    buffer_free(&scratch);
    return result;
}

static void take_back(Catalog *catalog, const Unsaved *unsaved)
{
    Measurement *measurement = unsaved->measurement;
    IdList made = {0};
    for (size_t i = unsaved->series_before; i < measurement->series.count; i++)
        vector_push(&made, measurement->series.items[i]);
    catalog_remove_series(catalog, measurement, &made);
    vector_free(&made);
    measurement_truncate_fields(measurement, unsaved->fields_before);
}

void naming_finish(Ingest *ingest, bool stored)
{
    for (size_t i = 0; i < ingest->unsaved.count; i++) {
        Measurement *measurement = ingest->unsaved.items[i].measurement;
        measurement->unsaved = false;
        measurement->has_stale_lengths = !stored;
        if (!stored)
            take_back(ingest->catalog, &ingest->unsaved.items[i]);
        if (!measurement->series.count && !measurement->extents.count)
            catalog_remove_measurement(ingest->catalog, measurement);
    }
    ingest->unsaved.count = 0;
}
