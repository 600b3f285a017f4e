/* Who may write, and keeping up with what others have written. */
#include "engine/base/error.h"
#include "engine/leased/state.h"

#include <glib.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <unistd.h>

/* Upkeep waits this long past a term, so that it seldom comes between one writer's bursts. */
#define UPKEEP_DELAY (5 * MINUTE)

/* A killed process takes a moment to end. */
enum { DYING_MILLISECONDS = 50 };

static int64_t wall_now(const Leased *leased)
{
    return clock_wall(store_clock(leased->table.store));
}

static int64_t steady_now(const Leased *leased)
{
    return clock_steady(store_clock(leased->table.store));
}

static bool is_same(const Control *a, const Control *b)
{
    return a->serial == b->serial && a->birth == b->birth;
}

/* The next three need `turn` or `lock`. */
static LeasedNews news_of(const Leased *leased)
{
    const Control *control = &leased->control;
    if (control->birth != leased->adopted_birth || control->reshaped > leased->adopted)
        return LEASED_CHANGED;
    return control->written > leased->adopted ? LEASED_APPENDED : LEASED_SAME;
}

static bool may_write(const Leased *leased)
{
    return leased->claimed && news_of(leased) == LEASED_SAME;
}

static bool is_within_term(const Leased *leased)
{
    return leased->owned && wall_now(leased) < leased->control.expires;
}

bool leased_is_claimed(Leased *leased)
{
    pthread_mutex_lock(&leased->lock);
    bool claimed = may_write(leased);
    pthread_mutex_unlock(&leased->lock);
    return claimed;
}

bool leased_is_blank(Leased *leased)
{
    pthread_mutex_lock(&leased->lock);
    bool blank = !leased->control.written;
    pthread_mutex_unlock(&leased->lock);
    return blank;
}

/* ---- Reading ---- */

/* 1 if the control cell is not as it was known, else 0. Needs `turn`. */
static int reread(Leased *leased, bool keeps)
{
    int64_t asked_at = steady_now(leased);
    Control read;
    int result = control_read(leased->base, &read);
    if (result < 0)
        return result;
    pthread_mutex_lock(&leased->lock);
    bool same = is_same(&read, &leased->control);
    if (!same)
        leased->claimed = leased->owned = false;
    if (same || keeps) {
        control_free(&leased->control);
        leased->control = control_copy(&read);
        leased->confirmed_at = asked_at;
    }
    pthread_mutex_unlock(&leased->lock);
    control_free(&read);
    return !same;
}

int leased_peek(Leased *leased)
{
    pthread_mutex_lock(&leased->lock);
    bool behind = news_of(leased) != LEASED_SAME;
    bool fresh = steady_now(leased) - leased->confirmed_at < FRESH_TIME;
    pthread_mutex_unlock(&leased->lock);
    if (behind || fresh)
        return behind;
    pthread_mutex_lock(&leased->turn);
    int result = reread(leased, false);
    pthread_mutex_unlock(&leased->turn);
    return result;
}

int leased_poll(Leased *leased)
{
    pthread_mutex_lock(&leased->turn);
    int result = reread(leased, true);
    if (result >= 0)
        result = (int)news_of(leased);
    pthread_mutex_unlock(&leased->turn);
    return result;
}

static void set_adopted(Leased *leased, bool newest)
{
    pthread_mutex_lock(&leased->turn);
    pthread_mutex_lock(&leased->lock);
    leased->adopted = newest ? leased->control.written : leased->adopted;
    leased->adopted_birth = newest ? leased->control.birth : ~leased->control.birth;
    pthread_mutex_unlock(&leased->lock);
    pthread_mutex_unlock(&leased->turn);
}

void leased_adopt(Leased *leased)
{
    set_adopted(leased, true);
}

void leased_forget(Leased *leased)
{
    set_adopted(leased, false);
}

/* ---- Writing ---- */

static int overtaken(void)
{
    return error_set(EBUSY, "another mount has taken over as its writer; try again");
}

void lease_lose(Leased *leased)
{
    pthread_mutex_lock(&leased->lock);
    leased->claimed = leased->owned = false;
    leased->confirmed_at = steady_now(leased) - FRESH_TIME;
    pthread_mutex_unlock(&leased->lock);
}

int lease_publish(Leased *leased, Control *control)
{
    int64_t asked_at = steady_now(leased);
    pthread_mutex_lock(&leased->lock);
    if (control->writer.len)
        control->expires = MAX(control->expires, leased->wanted_end);
    pthread_mutex_unlock(&leased->lock);
    int result = control_replace(leased->base, &leased->control, control);
    if (result <= 0) {
        control_free(control);
        lease_lose(leased);
        return result < 0 ? result : overtaken();
    }
    pthread_mutex_lock(&leased->lock);
    if (news_of(leased) == LEASED_SAME) {
        leased->adopted = control->written;
        leased->adopted_birth = control->birth;
    }
    control_free(&leased->control);
    leased->control = *control;
    leased->confirmed_at = asked_at;
    leased->owned = control->writer.len > 0;
    leased->claimed &= leased->owned;
    pthread_mutex_unlock(&leased->lock);
    return 0;
}

static int take_over(Leased *leased)
{
    Control control = control_copy(&leased->control);
    int result = 0;
    if (!control.serial) {
        control.birth = control.next = ((uint64_t)g_random_int() << 30 ^ g_random_int()) + 1;
        control.marked_at = wall_now(leased);
        result = table_add_family(leased->base, BASE_FAMILY, &(FamilyOptions){.versions = 1});
    }
    if (result < 0 && result != -EEXIST) {
        control_free(&control);
        return result;
    }
    if (control.writer.len)
        vector_push(&control.aborted, control.next++);
    buffer_assign(&control.writer, buffer_slice(&leased->name));
    return lease_publish(leased, &control);
}

int lease_own(Leased *leased)
{
    if (!may_write(leased))
        return overtaken();
    return leased->owned ? 0 : take_over(leased);
}

/* Only of a process on this host can that be known. */
static bool has_died(Slice writer)
{
    Slice pid = writer;
    Slice host;
    slice_cut(&pid, ':', &host);
    g_autofree char *digits = g_strdup_printf("%.*s", SLICE_ARGS(pid));
    pid_t process = (pid_t)strtol(digits, NULL, 10);
    if (!slice_is(host, g_get_host_name()))
        return false;
    struct pollfd watch = {.fd = pidfd_open(process, 0), .events = POLLIN};
    if (watch.fd < 0)
        return errno == ESRCH;
    bool ended = poll(&watch, 1, DYING_MILLISECONDS) > 0;
    close(watch.fd);
    return ended;
}

static int check_free(const Leased *leased, Claim claim)
{
    const Control *control = &leased->control;
    Slice writer = buffer_slice(&control->writer);
    int64_t left = control->expires - wall_now(leased);
    bool is_mine = slice_equal(writer, buffer_slice(&leased->name));
    if (is_mine || left + (claim == CLAIM_FOR_UPKEEP ? UPKEEP_DELAY : 0) <= 0)
        return 0;
    if (claim == CLAIM_FOR_USER && (!writer.len || has_died(writer)))
        return 0;
    const char *nonce = writer.len ? memrchr(writer.data, ':', writer.len) : NULL;
    return error_set(EBUSY,
                     "the mount %s is writing it, and only one may at a time; write through that "
                     "one, or wait until it has been idle for %d seconds",
                     QUOTE(nonce ? slice_between(writer.data, nonce) : writer),
                     (int)(LEASE_TERM / SECOND));
}

int leased_claim(Leased *leased, Claim claim)
{
    pthread_mutex_lock(&leased->turn);
    int result = reread(leased, true);
    if (result >= 0)
        result = check_free(leased, claim);
    if (result >= 0) {
        pthread_mutex_lock(&leased->lock);
        leased->claimed = true;
        if (claim == CLAIM_FOR_USER)
            leased->wanted_end = wall_now(leased) + LEASE_TERM;
        pthread_mutex_unlock(&leased->lock);
    }
    if (result >= 0 && claim == CLAIM_FOR_USER && !leased->owned)
        result = take_over(leased);
    if (result >= 0)
        result = (int)news_of(leased);
    pthread_mutex_unlock(&leased->turn);
    return result;
}

int leased_renew(Leased *leased)
{
    pthread_mutex_lock(&leased->lock);
    bool doubtful = leased->owned && !is_within_term(leased);
    pthread_mutex_unlock(&leased->lock);
    int result = 0;
    if (doubtful) {
        pthread_mutex_lock(&leased->turn);
        result = reread(leased, false);
        pthread_mutex_unlock(&leased->turn);
    }
    pthread_mutex_lock(&leased->lock);
    bool held = result >= 0 && leased->owned && may_write(leased);
    if (held)
        leased->wanted_end = wall_now(leased) + LEASE_TERM;
    pthread_mutex_unlock(&leased->lock);
    return result < 0 ? result : held;
}

static int release(Leased *leased, bool only_if_idle)
{
    int result = 0;
    pthread_mutex_lock(&leased->turn);
    pthread_mutex_lock(&leased->lock);
    int64_t now = wall_now(leased);
    bool goes = !only_if_idle || now >= leased->wanted_end;
    leased->claimed &= !goes;
    pthread_mutex_unlock(&leased->lock);
    if (goes && leased->owned) {
        Control control = control_copy(&leased->control);
        control.writer.len = 0;
        control.expires = MIN(control.expires, now);
        result = lease_publish(leased, &control);
    }
    pthread_mutex_unlock(&leased->turn);
    return result == -EBUSY || result == -ENOENT ? 0 : result;
}

int leased_release(Leased *leased)
{
    return release(leased, false);
}

int leased_release_if_idle(Leased *leased)
{
    return release(leased, true);
}
