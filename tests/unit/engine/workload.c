#include "tests/unit/engine/workload.h"

#include "engine/base/coding.h"
#include "engine/base/hash.h"

#define START_TIME (INT64_C(1700000000) * SECOND)

Slice workload_table_name(size_t index)
{
    return index ? SLICE("second") : SLICE("first");
}

Workload *workload_new(uint64_t seed, Disk *disk)
{
    Workload *workload = NEW(Workload);
    workload->random.state = seed;
    workload->disk = disk;
    manual_clock_init(&workload->clock, START_TIME);
    return workload;
}

void workload_free(Workload *workload)
{
    if (workload->store)
        workload_close(workload);
    free(workload);
}

LsmOptions workload_options(Workload *workload, Disk *disk)
{
    return (LsmOptions){.disk = disk,
                        .clock = &workload->clock.clock,
                        .memory = LSM_MEMORY_MIN,
                        .stepped = !workload->threaded};
}

int workload_open(Workload *workload)
{
    LsmOptions options = workload_options(workload, workload->disk);
    int result = lsm_open(&options, &workload->store);
    for (size_t i = 0; result == 0 && i < WORKLOAD_TABLES; i++) {
        store_open_table(workload->store, SPACE_TABLES, workload_table_name(i),
                         &workload->subjects[i].table);
    }
    return result;
}

int workload_close(Workload *workload)
{
    for (size_t i = 0; i < WORKLOAD_TABLES; i++) {
        table_release(workload->subjects[i].table);
        workload->subjects[i].table = NULL;
    }
    int result = store_close(workload->store);
    workload->store = NULL;
    return result;
}

bool subject_has_family(const Subject *subject)
{
    bool found = false;
    for (size_t i = 0; i < MODEL_FAMILIES; i++)
        found |= subject->model.families[i].declared;
    return found;
}

static void describe_family(Slice name, const FamilyOptions *options, Buffer *out)
{
    encode_slice(out, name);
    encode32(out, options->versions);
    encode32(out, options->min_versions);
    encode64(out, (uint64_t)options->ttl);
    encode32(out, (uint32_t)options->compression);
    encode32(out, options->partition_bytes);
}

static uint64_t digest_of(Buffer *description)
{
    uint64_t digest = hash_bytes(buffer_slice(description));
    buffer_free(description);
    return digest;
}

uint64_t workload_model_digest(const Workload *workload)
{
    Buffer out = {0};
    for (size_t i = 0; i < WORKLOAD_TABLES; i++) {
        const ModelTable *model = &workload->subjects[i].model;
        if (!workload->subjects[i].exists)
            continue;
        encode_slice(&out, workload_table_name(i));
        encode32(&out, model->layout.kind << 16 | model->layout.buckets);
        for (size_t family = 0; family < MODEL_FAMILIES; family++) {
            if (model->families[family].declared)
                describe_family(model_family(family), &model->families[family].options, &out);
        }
        model_scan(model, &(Scan){.versions = VERSIONS_ALL}, &out);
    }
    return digest_of(&out);
}

static int describe_table(Store *store, Slice name, Buffer *out)
{
    Table *table = NULL;
    Schema schema = {0};
    Scanner *scanner = NULL;
    int result = store_open_table(store, SPACE_TABLES, name, &table);
    if (result == 0)
        result = table_schema(table, &schema);
    encode_slice(out, name);
    encode32(out, schema.layout.kind << 16 | schema.layout.buckets);
    for (size_t i = 0; i < schema.families.count; i++)
        describe_family(slice_of(schema.families.items[i].name), &schema.families.items[i].options,
                        out);
    if (result == 0)
        result = table_scan(table, &(Scan){.versions = VERSIONS_ALL}, &scanner);
    if (result == 0)
        result = describe_scan(scanner, false, out);
    schema_free(&schema);
    table_release(table);
    return result;
}

int store_digest(Store *store, uint64_t *digest)
{
    Buffer out = {0};
    NameList names = {0};
    int result = store_list_tables(store, SPACE_TABLES, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++)
        result = describe_table(store, slice_of(names.items[i]), &out);
    name_list_free(&names);
    *digest = digest_of(&out);
    return result;
}
