#include "tsdb/sharing.h"

#include "engine/base/error.h"
#include "tsdb/storage/journal.h"
#include "tsdb/storage/meta.h"
#include "tsdb/storage/shelf.h"

typedef enum Errand { ERRAND_READ, ERRAND_WRITE, ERRAND_UPKEEP } Errand;

void sharing_open(Database *database, Table *table)
{
    if (store_traits(database->store).shared) {
        const Slice families[] = {JOURNAL_FAMILY, META_FAMILY, CHUNK_FAMILY};
        database->leased = leased_new(table, families, COUNT_OF(families));
        table = leased_table(database->leased);
    }
    database->table = table;
}

int sharing_snapshot(Database *database, Snapshot **snapshot)
{
    if (!database->leased)
        return table_snapshot(database->table, snapshot);
    int result = database->catalog ? 0 : leased_poll(database->leased);
    return result < 0 ? result : leased_snapshot_newest(database->leased, snapshot);
}

void sharing_adopt(Database *database)
{
    if (database->leased)
        leased_adopt(database->leased);
}

/* The usual news is more points for known series, which need no more than this. */
static int replay_new_rows(Database *database)
{
    Snapshot *snapshot = NULL;
    int result = sharing_snapshot(database, &snapshot);
    pthread_mutex_lock(&database->lock);
    Head *head = &database->heads[database->filling];
    if (result == 0)
        result = journal_replay(snapshot, database->journal_end, database->catalog, head,
                                database_now(database));
    if (result == 0) {
        database->journal_end = head->journal_end;
        leased_adopt(database->leased);
    } else {
        leased_forget(database->leased);
    }
    database_account(database);
    pthread_mutex_unlock(&database->lock);
    snapshot_release(snapshot);
    return result;
}

static int catch_up(Database *database, Errand errand)
{
    Leased *leased = database->leased;
    pthread_mutex_lock(&database->maintenance);
    pthread_mutex_lock(&database->gate);
    int result = errand == ERRAND_READ    ? leased_poll(leased)
                 : errand == ERRAND_WRITE ? leased_claim(leased, CLAIM_FOR_USER)
                                          : leased_claim(leased, CLAIM_FOR_UPKEEP);
    if (result == -ENOENT)
        tsdb_forget_database(database->tsdb, database);
    else if (result == LEASED_APPENDED)
        result = replay_new_rows(database);
    else if (result == LEASED_CHANGED)
        result = database_load(database);
    if (result == 0 && errand == ERRAND_WRITE && leased_is_blank(leased))
        result = database_write_settings(database, &database->settings, database->journal_start);
    pthread_mutex_unlock(&database->gate);
    pthread_mutex_unlock(&database->maintenance);
    if (result == -EBUSY)
        return error_wrap(result, "database %s", QUOTE(slice_of(table_name(database->table))));
    return result;
}

static bool is_shared(const Database *database)
{
    return database->leased && !database->dropped;
}

static bool may_claim(const Database *database)
{
    return is_shared(database) && !store_traits(database->store).read_only;
}

int sharing_refresh(Database *database)
{
    int result = is_shared(database) ? leased_peek(database->leased) : 0;
    return result > 0 || result == -ENOENT ? catch_up(database, ERRAND_READ) : result;
}

int sharing_claim(Database *database)
{
    int held = may_claim(database) ? leased_renew(database->leased) : 1;
    return held == 0 || held == -ENOENT ? catch_up(database, ERRAND_WRITE) : MIN(held, 0);
}

void sharing_volunteer(Database *database)
{
    if (may_claim(database) && !leased_is_claimed(database->leased))
        catch_up(database, ERRAND_UPKEEP);
}

int sharing_rest(Database *database)
{
    if (!may_claim(database) || !leased_is_claimed(database->leased))
        return 0;
    int result = leased_collect(database->leased);
    return result < 0 ? result : leased_release_if_idle(database->leased);
}

int sharing_release(Database *database)
{
    return may_claim(database) ? leased_release(database->leased) : 0;
}

int sharing_check_claimed(Database *database)
{
    if (!database->leased || leased_is_claimed(database->leased))
        return 0;
    return error_set(EBUSY, "this mount is no longer the database's writer; try again");
}
