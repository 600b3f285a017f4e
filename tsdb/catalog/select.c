#include "tsdb/catalog/select.h"

#include "engine/base/error.h"
#include "tsdb/util/keyed.h"

int select_measurement(const Catalog *catalog, Slice name, Measurement **measurement)
{
    *measurement = catalog_find_measurement(catalog, name);
    if (!*measurement)
        return error_set(ENOENT, "there is no measurement %s", QUOTE(name));
    return 0;
}

/* A few names for a message. */
typedef struct Choices {
    Buffer text;
    size_t count;
} Choices;

static void choices_add(Choices *choices, Slice name)
{
    enum { TEXT_MAX = 160 };
    if (choices->text.len < TEXT_MAX) {
        buffer_printf(&choices->text, "%s%s", choices->count ? ", " : "", QUOTE(name));
        if (choices->text.len >= TEXT_MAX)
            buffer_append(&choices->text, SLICE("..."));
    }
    choices->count++;
}

static int refuse_unknown(const Measurement *measurement, const char *kind, Slice name,
                          Choices *choices)
{
    error_describe("%s has no %s %s; it has %s", QUOTE(measurement->name), kind, QUOTE(name),
                   choices->count ? buffer_text(&choices->text) : "none");
    buffer_free(&choices->text);
    return -EINVAL;
}

int select_key(const Measurement *measurement, Slice name, TagKey **key)
{
    *key = measurement_find_key(measurement, name);
    if (*key)
        return 0;
    Choices choices = {0};
    for (size_t i = 0; i < measurement->keys.count; i++)
        if (measurement->keys.items[i]->values)
            choices_add(&choices, measurement->keys.items[i]->name);
    return refuse_unknown(measurement, "tag", name, &choices);
}

int select_field(const Measurement *measurement, Slice name, Field **field)
{
    *field = measurement_find_field(measurement, name);
    if (*field)
        return 0;
    Choices choices = {0};
    for (size_t i = 0; i < measurement->fields.count; i++)
        choices_add(&choices, measurement->fields.items[i]->name);
    return refuse_unknown(measurement, "field", name, &choices);
}

static int filter_accepts(const TagFilter *filter, Slice value)
{
    if (filter->test == TAG_MATCHES)
        return pattern_match(filter->pattern, value);
    for (size_t i = 0; i < filter->value_count; i++)
        if (slice_equal(filter->values[i], value))
            return filter->test == TAG_IS;
    return filter->test == TAG_IS_NOT;
}

/* Tests every filter but `passed`. */
static int test_filters(const Catalog *catalog, const Series *series, const Selector *selector,
                        const TagFilter *passed)
{
    const Measurement *measurement = catalog->measurements.items[series->measurement];
    int result = 1;
    for (size_t i = 0; result > 0 && i < selector->filter_count; i++) {
        const TagFilter *filter = &selector->filters[i];
        if (filter != passed) {
            const TagKey *key = measurement_find_key(measurement, filter->key);
            result = filter_accepts(filter, series_tag(catalog, series, key, 0));
        }
    }
    return result;
}

int select_test(const Catalog *catalog, const Series *series, const Selector *selector)
{
    return test_filters(catalog, series, selector, NULL);
}

/* The series that pass one filter, as the index lists them. */
typedef struct Lead {
    const TagFilter *filter;
    VECTOR(const Label *) labels;
    size_t series;
} Lead;

static void lead_add(Lead *lead, const Label *label)
{
    if (!label)
        return;
    vector_push(&lead->labels, label);
    lead->series += label->count;
}

/* Leaves `lead->filter` NULL if the index cannot answer, or the series are fewer than the values
 * that it would have to try. */
static int follow_filter(const Catalog *catalog, const TagKey *key, const TagFilter *filter,
                         size_t series_to_beat, Lead *lead)
{
    int result = filter_accepts(filter, SLICE_EMPTY);
    if (result != 0 || (filter->test != TAG_IS && key->labels.count > series_to_beat))
        return MIN(result, 0);
    lead->filter = filter;
    if (filter->test == TAG_IS) {
        for (size_t i = 0; i < filter->value_count; i++)
            lead_add(lead, catalog_find_label(catalog, key, filter->values[i]));
        return 0;
    }
    for (size_t i = 0; result >= 0 && i < key->labels.count; i++) {
        const Label *label = catalog_label(catalog, key->labels.items[i]);
        result = filter_accepts(filter, value_text(label->value));
        if (result > 0)
            lead_add(lead, label);
    }
    return MIN(result, 0);
}

static int find_best_lead(const Catalog *catalog, const Measurement *measurement,
                          const Selector *selector, Lead *best)
{
    int result = 0;
    for (size_t i = 0; result == 0 && selector && i < selector->filter_count; i++) {
        const TagFilter *filter = &selector->filters[i];
        TagKey *key;
        Lead lead = {0};
        result = select_key(measurement, filter->key, &key);
        if (result == 0)
            result = follow_filter(catalog, key, filter, best->series, &lead);
        if (lead.filter && lead.series <= best->series) {
            vector_free(&best->labels);
            *best = lead;
        } else {
            vector_free(&lead.labels);
        }
    }
    return result;
}

static void add_candidates(KeyedList *candidates, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(candidates, (Keyed){ids[i], 0});
}

int select_series(const Catalog *catalog, const Measurement *measurement, const Selector *selector,
                  SeriesList *series)
{
    Lead lead = {.series = measurement->series.count};
    int result = find_best_lead(catalog, measurement, selector, &lead);
    KeyedList candidates = {0};
    vector_reserve(&candidates, lead.series);
    if (!lead.filter)
        add_candidates(&candidates, measurement->series.items, measurement->series.count);
    for (size_t i = 0; i < lead.labels.count; i++)
        add_candidates(&candidates, label_series(lead.labels.items[i]),
                       lead.labels.items[i]->count);
    keyed_sort(candidates.items, candidates.count);

    bool tested = !selector || selector->filter_count == (lead.filter != NULL);
    for (size_t i = 0; result >= 0 && i < candidates.count; i++) {
        if (i && candidates.items[i].key == candidates.items[i - 1].key)
            continue;
        Series *candidate = catalog->series.items[candidates.items[i].key];
        result = tested ? 1 : test_filters(catalog, candidate, selector, lead.filter);
        if (result > 0)
            vector_push(series, candidate);
    }
    vector_free(&candidates);
    vector_free(&lead.labels);
    return MIN(result, 0);
}
