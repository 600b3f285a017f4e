# What the mount tests share. A test file starts with `load helpers`, which gives each of its tests
# a fresh store mounted at $MNT, a scratch folder as its working directory, a time limit, and a
# clean-up. A file that needs more defines its own setup(), and calls start_mount from it.

bats_require_minimum_version 1.8.0
: "${BATS_TEST_TIMEOUT:=300}"

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export LC_ALL=C.UTF-8

# Time limits here only end a test that is stuck, so they leave room for a very busy machine.
PATIENT=timeout=3m

setup() {
    start_mount
}

teardown() {
    stop_mount
}

# Prints a store that no other test uses. CELLFS_TEST_STORE names a command that does so instead.
new_store() {
    if [[ ${CELLFS_TEST_STORE-} ]]; then
        $CELLFS_TEST_STORE
    else
        echo "$BATS_TEST_TMPDIR/store"
    fi
}

# embedded_only REASON: skips a test of something that only the embedded engine has.
embedded_only() {
    [[ -z ${CELLFS_TEST_STORE-} ]] || skip "$1"
}

# laps N: how often to repeat a small step: N, or a tenth of that where each takes round trips.
laps() {
    if [[ ${CELLFS_TEST_STORE-} ]]; then echo $(($1 / 10)); else echo "$1"; fi
}

# start_mount [-o OPTIONS]: mounts $STORE at $MNT, and sets $DAEMON to the daemon's process id.
start_mount() {
    cd "$BATS_TEST_TMPDIR" || return
    : "${STORE:=$(new_store)}" "${MNT:=$BATS_TEST_TMPDIR/mnt}"
    export STORE MNT
    [[ $STORE != hbase://* ]] || set -- -o "$PATIENT" "$@"
    cellfs mount "$STORE" "$MNT" "$@"
    DAEMON=$(metric process_id)
}

is_mounted() {
    grep -qF " $MNT fuse.cellfs " /proc/self/mounts
}

# Unmounts, by force if need be, and fails if the daemon had died or the mount was still in use.
stop_mount() {
    cd "$BATS_TEST_TMPDIR" || return
    local job status=0
    for job in $(jobs -p); do
        [[ $job == "${BATS_killer_pid-}" ]] || kill "$job" 2>/dev/null || true
    done
    [[ ${MNT-} ]] && is_mounted || return 0
    if [[ -z ${BATS_TEST_COMPLETED-} ]]; then
        timeout 5 tail -n 5 "$MNT/errors" || true
    fi
    timeout 60 stat "$MNT" >/dev/null || status=1
    if ! eventually timeout 120 cellfs unmount "$MNT"; then
        kill -9 "$DAEMON" || true
        fusermount3 -uz "$MNT"
        status=1
    fi
    return $status
}

# remount [-o OPTIONS]
remount() {
    cellfs unmount "$MNT"
    start_mount "$@"
}

# crash_and_remount [-o OPTIONS]
crash_and_remount() {
    kill -9 "$DAEMON"
    start_mount "$@"
}

# new_table [NAME [FAMILY...]]: makes a table (t, with the family f), and sets $T to its directory.
new_table() {
    T=$MNT/tables/${1:-t}
    local families=("${@:2}") family
    for family in "${families[@]:-f}"; do
        mkdir -p "$T/families/$family"
    done
}

# put ROW F:Q VALUE [TIME]: one line to the table's put.tsv.
put() {
    local IFS=$'\t'
    printf '%s\n' "$*" >"$T/put.tsv"
}

# put_rows COUNT: the rows r0000001 and up, each with its number in f:n.
put_rows() {
    awk -v count="$1" 'BEGIN { for (i = 1; i <= count; i++) printf "r%07d\tf:n\t%d\n", i, i }' |
        cat >"$T/put.tsv"
}

# cells [VIEW]: the table's cells as ROW F:Q VALUE, between spaces.
cells() {
    cut -f1-3 --output-delimiter=' ' "$T/${1:-.}/scan.tsv"
}

# metric NAME [LABEL-TEXT]: the sum of that figure's samples in stats.
metric() {
    awk -v name="cellfs_$1" -v labels="${2-}" \
        '($1 == name || index($1, name "{") == 1) && index($0, labels) { sum += $NF }
         END { printf "%.0f\n", sum }' "$MNT/stats"
}

# The most memory that the daemon has had, in MiB.
peak_memory() {
    awk '$1 == "VmHWM:" { print int($2 / 1024) }' "/proc/$DAEMON/status"
}

# ---- Assertions ----

# same ACTUAL EXPECTED-LINE...
same() {
    local expected IFS=$'\n'
    expected="${*:2}"
    [[ $1 == "$expected" ]] && return
    diff -u --label expected --label actual <(echo "$expected") <(echo "$1") | head -n 60
    return 1
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find: %s\nin: %s\n' "$2" "$1"
    return 1
}

# logged PART: the latest line of errors says so.
logged() {
    contains "$(tail -n 1 "$MNT/errors")" "$1"
}

# refused PART COMMAND...: the command fails, and the latest line of errors says why.
refused() {
    run ! "${@:2}"
    logged "$1"
}

# send TEXT FILE: as printf %b, in one write.
send() {
    printf %b "$1" >"$BATS_TEST_TMPDIR/sent"
    cat "$BATS_TEST_TMPDIR/sent" >"$2"
}

# eventually COMMAND...: waits up to a minute for the command to succeed.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@" 2>/dev/null; do
        if ((SECONDS > deadline)); then
            "$@"
            return
        fi
        sleep 0.02
    done
}

# section PAGE.md HEADING: prints that section of a page in docs/, which must have it.
section() {
    awk -v heading="## $2" '/^## / { inside = $0 == heading } inside' "$ROOT/docs/$1" | grep ''
}

# check_page docs/PAGE.md: runs the page's ```console blocks in $MNT; see the script.
check_page() {
    (cd "$MNT" && HOME=$BATS_TEST_TMPDIR "$ROOT/tests/mount/check_page" "$ROOT/$1")
}
