/* Reading a database's state from its table, and preparing a table that is new. */
#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "tsdb/sharing.h"
#include "tsdb/state.h"
#include "tsdb/storage/journal.h"
#include "tsdb/storage/meta.h"
#include "tsdb/storage/shelf.h"

static const Settings DEFAULT_SETTINGS = {
    .tiers = {{RAW_TIER, 1, KEEP_FOREVER, NO_START, 0},
              {"1m", 60 * NANOS_PER_SECOND, KEEP_FOREVER, NO_START, 1},
              {"1h", NANOS_PER_HOUR, KEEP_FOREVER, NO_START, 2}},
    .tier_count = 3,
    .max_series = MAX_SERIES_DEFAULT,
};

/*
 * Declares the families that are missing, as they are in a new table or after a crash while one was
 * made. 1 if they are all there now; 0 if not, because the store is read-only.
 */
static int prepare_table(Database *database)
{
    const struct {
        Slice name;
        FamilyOptions options;
    } families[] = {
        {CHUNK_FAMILY, {1, .compression = COMPRESSION_NONE, .partition_bytes = PARTITION_KEY_SIZE}},
        {JOURNAL_FAMILY, {1, .compression = COMPRESSION_NONE}},
        {META_FAMILY, {1, .compression = COMPRESSION_DEFAULT}},
    };
    Schema schema = {0};
    int result = table_schema(database->table, &schema);
    bool whole = true;
    for (size_t i = 0; result == 0 && i < COUNT_OF(families); i++) {
        if (schema_find_family(&schema, families[i].name))
            continue;
        if (store_traits(database->store).read_only)
            whole = false;
        else
            result = table_add_family(database->table, families[i].name, &families[i].options);
    }
    schema_free(&schema);
    return result < 0 ? result : whole;
}

static int check_fits(const Database *database, const Catalog *catalog)
{
    size_t others = database->tsdb->catalog_bytes - database->catalog_charge;
    size_t limit = tsdb_catalog_load_limit(database->tsdb);
    if (others + catalog_bytes(catalog) <= limit || !catalog->series_count)
        return 0;
    return error_set(ENOMEM,
                     "its series do not fit in memory= (%zuM), which only %zu of them fill; mount "
                     "the store with more",
                     limit / MIB, catalog->series_count);
}

static int read_meta(const Database *database, Snapshot *snapshot, Meta *meta)
{
    Column column = {.family = META_FAMILY, .whole_family = true};
    Scanner *scanner = NULL;
    int result = snapshot_scan(snapshot, &(Scan){.columns = &column, .column_count = 1}, &scanner);
    Cell cell;
    while (result == 0 && (result = scanner_next(scanner, &cell)) > 0) {
        result = meta_read(meta, cell.row, cell.value);
        if (result == 0)
            result = check_fits(database, meta->catalog);
    }
    scanner_close(scanner);
    return result;
}

static int read_table(Database *database, Meta *meta, Head *head)
{
    Snapshot *snapshot = NULL;
    int result = sharing_snapshot(database, &snapshot);
    if (result == 0)
        result = read_meta(database, snapshot, meta);
    if (result == 0)
        result = journal_replay(snapshot, meta->journal_start, meta->catalog, head,
                                database_now(database));
    snapshot_release(snapshot);
    if (result == 0 && !meta->has_settings && !database->leased &&
        !store_traits(database->store).read_only)
        result = database_write_settings(database, &meta->settings, meta->journal_start);
    return result;
}

static int read_state(Database *database, Meta *meta, Head *head)
{
    *meta = (Meta){.settings = DEFAULT_SETTINGS, .catalog = catalog_new()};
    *head = (Head){.side = 0};
    int result = prepare_table(database);
    if (result > 0)
        result = read_table(database, meta, head);
    if (result >= 0)
        return 0;
    head_clear(head, NULL);
    catalog_release(meta->catalog);
    return error_wrap(result, "database %s", QUOTE(slice_of(table_name(database->table))));
}

/* Under the lock. */
static void adopt_state(Database *database, const Meta *meta, const Head *head)
{
    database_replace_catalog(database, meta->catalog);
    database->settings = meta->settings;
    database->heads[0] = *head;
    database->heads[1] = (Head){.side = 1};
    database->filling = 0;
    database->journal_start = meta->journal_start;
    database->journal_end = head->journal_end;
    sharing_adopt(database);
    database_account(database);
}

int database_load(Database *database)
{
    Meta meta;
    Head head;
    int result = read_state(database, &meta, &head);
    if (result < 0)
        return result;
    pthread_mutex_lock(&database->lock);
    adopt_state(database, &meta, &head);
    pthread_mutex_unlock(&database->lock);
    return 0;
}

/* Where there is no room for two catalogs. Readers wait too; and if it fails, the database is
 * closed to those who have it open, and loaded afresh for the next. */
static int load_in_place(Database *database)
{
    Meta meta;
    Head head;
    const atomic_bool *watched = cancel_watch(NULL);
    pthread_mutex_lock(&database->lock);
    database_replace_catalog(database, catalog_new());
    int result = read_state(database, &meta, &head);
    if (result == 0)
        adopt_state(database, &meta, &head);
    pthread_mutex_unlock(&database->lock);
    cancel_watch(watched);
    if (result < 0)
        tsdb_forget_database(database->tsdb, database);
    return result;
}

int database_renew_catalog(Database *database)
{
    enum { WORTH_RELOADING = 4096 };
    pthread_mutex_lock(&database->gate);
    const Catalog *catalog = database->catalog;
    size_t removed = catalog->series_removed + 4 * catalog->removed.count;
    bool is_tight = database->tsdb->catalog_bytes > tsdb_catalog_limit(database->tsdb) / 2;
    int result = 0;
    if (is_tight && removed > catalog->series_count / 8)
        result = (database->leased ? database_load : load_in_place)(database);
    else if (removed > MAX(catalog->series_count, WORTH_RELOADING))
        result = database_load(database);
    pthread_mutex_unlock(&database->gate);
    return result;
}
