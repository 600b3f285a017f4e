#include "tests/bench/series/dataset.h"

#include "tests/bench/harness/files.h"
#include "tests/unit/random.h"

#include <math.h>

const char *const field_names[FIELD_COUNT] = {
    "usage_user", "usage_system",  "usage_idle",  "usage_nice",  "usage_iowait",
    "usage_irq",  "usage_softirq", "usage_steal", "usage_guest", "usage_guest_nice",
};

static double normal(Random *random)
{
    double radius = sqrt(-2 * log(1 - random_fraction(random)));
    return radius * cos(2 * M_PI * random_fraction(random));
}

/* One field of one host. */
typedef struct Signal {
    double level; /* starts between 0 and 100 */
    double total;
} Signal;

static double next_walk(Signal *signal, Random *random)
{
    signal->level = fmin(100, fmax(0, signal->level + normal(random)));
    return floor(signal->level);
}

static double next_float(Signal *signal, Random *random)
{
    signal->level += 0.02 * normal(random);
    return round((signal->level + 0.05 * normal(random)) * 100) / 100;
}

static double next_counter(Signal *signal, Random *random)
{
    double rate = pow(10, signal->level / 25);
    signal->total += fmax(0, rate + sqrt(rate) * normal(random));
    return floor(signal->total);
}

static double (*const next_value[])(Signal *, Random *) = {
    [VALUES_WALKS] = next_walk,
    [VALUES_FLOATS] = next_float,
    [VALUES_COUNTERS] = next_counter,
};

#define PICK(random, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static char *series_text(size_t host)
{
    Random random = {host};
    const char *region = PICK(&random, "us-east-1", "us-west-1", "us-west-2", "eu-west-1",
                              "eu-central-1", "ap-southeast-1", "ap-northeast-1", "sa-east-1");
    const char *system = PICK(&random, "Ubuntu16.10", "Ubuntu16.04LTS", "Ubuntu15.10");
    const char *architecture = PICK(&random, "x64", "x86");
    const char *team = PICK(&random, "SF", "NYC", "LON", "CHI");
    const char *environment = PICK(&random, "production", "staging", "test");
    unsigned place = (unsigned)random_below(&random, 12000);
    return g_strdup_printf("cpu,hostname=host_%zu,region=%s,datacenter=%s%c,rack=%u,os=%s,arch=%s,"
                           "team=%s,service=%u,service_version=%u,service_environment=%s",
                           host, region, region, 'a' + place % 3, place / 3 % 100, system,
                           architecture, team, place / 300 % 20, place / 6000, environment);
}

static void write_line(FILE *file, const char *series, ValueKind kind, const double *values,
                       size_t point)
{
    fputs(series, file);
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        char separator = field ? ',' : ' ';
        if (kind == VALUES_FLOATS)
            fprintf(file, "%c%s=%.2f", separator, field_names[field], values[field]);
        else
            fprintf(file, "%c%s=%ldi", separator, field_names[field], (long)values[field]);
    }
    fprintf(file, " %zu000000000\n", DATASET_START + point * INTERVAL);
}

Dataset dataset_generate(ValueKind kind, size_t hosts, size_t points)
{
    Dataset dataset = {hosts, points, NEW_ARRAY(double, (hosts * points * FIELD_COUNT))};
    Random random = {1};
    char **series = NEW_ARRAY(char *, hosts + 1);
    Signal *signals = NEW_ARRAY(Signal, hosts * FIELD_COUNT);
    for (size_t host = 0; host < hosts; host++)
        series[host] = series_text(host);
    for (size_t i = 0; i < hosts * FIELD_COUNT; i++)
        signals[i].level = 100 * random_fraction(&random);

    FILE *file = file_create(DATASET_FILE);
    for (size_t point = 0; point < points; point++) {
        for (size_t host = 0; host < hosts; host++) {
            double *values = dataset_point(&dataset, host, point);
            for (size_t field = 0; field < FIELD_COUNT; field++)
                values[field] = next_value[kind](&signals[host * FIELD_COUNT + field], &random);
            write_line(file, series[host], kind, values, point);
        }
    }
    file_finish(file);
    g_strfreev(series);
    free(signals);
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    free(dataset->values);
    remove(DATASET_FILE);
}
