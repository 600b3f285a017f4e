#!/usr/bin/env bats
# Crashes, a full disk, limits and load. CELLFS_TEST_EFFORT makes the random ones longer: 40 gives
# 200 crashes, and CELLFS_LOAD_SECONDS=1800 half an hour of load.

# shellcheck disable=SC2034 # bats reads it
BATS_TEST_TIMEOUT=$((600 + 10 * ${CELLFS_TEST_EFFORT:-1} + ${CELLFS_LOAD_SECONDS:-0}))
load helpers

teardown() {
    stop_mount
    ! mountpoint -q disk || umount disk
}

move_to_small_disk() {
    embedded_only "the disk is HBase's"
    cellfs unmount "$MNT"
    mkdir disk
    mount -t tmpfs -o "size=$1" tmpfs disk || skip "mounting a tmpfs needs root"
    STORE=$PWD/disk/store start_mount -o memory=16M
}

@test "kill -9 under load loses nothing that was acknowledged, and splits no row" {
    remount -o memory=8M
    new_table t f g
    local round
    for ((round = 1; round <= 5 * ${CELLFS_TEST_EFFORT:-1}; round++)); do
        "$BATS_TEST_DIRNAME/crash_round" write "$T" "$round" "$DAEMON" >acknowledged
        start_mount -o memory=8M
        "$BATS_TEST_DIRNAME/crash_round" check "$T" "$round" <acknowledged
    done
}

@test "on a full disk echo fails, reads go on, and deleting makes room" {
    move_to_small_disk 48M
    new_table
    mkdir -p "$T/rows/keep/f"
    echo kept >"$T/rows/keep/f/q"
    head -c 60M /dev/urandom | base64 -w 1000 | awk '{ print "r" NR "\tf:q\t" $0 }' >input
    run ! cp input "$T/put.tsv"
    contains "$output" 'No space left'
    cat /dev/zero >disk/ballast 2>/dev/null || true

    # Whatever room the log still has, each echo either fails or is kept.
    local value=kept next=0 padding
    padding=$(head -c 20000 input | tr -dc '[:lower:]')
    while echo "$((++next))$padding" 2>/dev/null >"$T/rows/keep/f/q"; do
        value=$next$padding
    done
    logged 'full'
    same "$(cat "$T/rows/keep/f/q")" "$value"
    cut -f1-3 "$T/prefix=r/scan.tsv" | sort >stored
    head -n "$(wc -l <stored)" input | sort | cmp - stored

    rm disk/ballast
    echo 'delete prefix=r' >"$T/ctl"
    echo 'compact major' >"$T/ctl"
    head -n 10000 input >"$T/put.tsv"
    echo again >"$T/rows/keep/f/q"
    STORE=$PWD/disk/store remount
    same "$(cat "$T/count" "$T/rows/keep/f/q")" 10001 again
}

@test "on a full disk points are refused, queries go on, and dropping makes room" {
    move_to_small_disk 24M
    local db=$MNT/series/db name
    mkdir "$db"
    for name in a b; do
        awk -v name=$name 'BEGIN { for (i = 0; i < (name == "a" ? 600000 : 3000000); i++)
            printf "%s,host=%d v=%.15g %d\n", name, i % 10, rand(), 1704067200 + i / 10 }' >$name.lp
    done
    cp a.lp "$db/write.lp"
    run ! cp b.lp "$db/write.lp"
    logged full
    same "$(wc -l <"$db/raw/a.csv")" 600001
    echo 'delete b to=2024-01-01T01:00' >"$db/ctl"
    echo 'drop a' >"$db/ctl"
    tail -n 10000 b.lp >"$db/write.lp"
    same "$(tail -n 1 "$db/raw/b.csv" | cut -d, -f1,2)" 2024-01-04T11:19:59Z,9
}

@test "points that fit a small disk once compressed are not refused for their journal" {
    move_to_small_disk 24M
    STORE=$PWD/disk/store remount
    mkdir "$MNT/series/db"
    awk 'BEGIN { for (i = 0; i < 1500000; i++) print "m,host=" i % 100, "v=" i % 7, 1704067200 + i }' |
        cat >"$MNT/series/db/write.lp"
    same "$(tail -n 1 "$MNT/series/db/raw/by=/agg=count/m.csv")" 2024-01-01T00:00:00Z,1500000
}

@test "past each limit there is a refusal that names it" {
    new_table
    local key
    key=$(head -c 32767 /dev/zero | tr '\0' k)
    put "${key:${CELLFS_TEST_STORE:+100}+0}" "f:$key" v # HBase's rows are a little shorter
    refused 'limit of 32767' put "${key}k" f:q v
    refused 'limit of 32767' put r "f:${key}k" v
    same "$(cat "$T$(printf '/where=f:q=%d' {1..32})/count")" 0
    refused 'at most 32 segments' cat "$T$(printf '/where=f:q=%d' {1..33})/count"

    embedded_only "HBase's cells are smaller"
    mkdir -p "$T/rows/r/f"
    head -c 64M /dev/zero >"$T/rows/r/f/q"
    refused 'limit of 64 MiB' dd if=/dev/zero of="$T/rows/r/f/q" bs=1M
    refused 'limit of 64 MiB' truncate -s 1T "$T/rows/r/f/q"
    same "$(stat -c %s "$T/rows/r/f/q")" $((64 << 20))
    [[ ${CELLFS_SANITIZED-} ]] || (($(peak_memory) < 640))
}

@test "a record without end is refused at the limit" {
    new_table
    # shellcheck disable=SC2016
    run ! bash -c '{ printf "id,v\nk,\""; yes "still inside the quotes"; } | cat >"$0"' "$T/put.csv"
    logged 'line 2: the record is longer than the limit'
    [[ ${CELLFS_SANITIZED-} ]] || (($(peak_memory) < 400))
}

is_at_rest() {
    (($(find "/proc/$DAEMON/fd" -lname '*' ! -lname "$STORE/*" | wc -l) < 16)) &&
        (($(awk '$1 == "Threads:" { print $2 }' "/proc/$DAEMON/status") < 32))
}

@test "32 readers and writers meet no error, and leave nothing behind" {
    remount -o memory=64M
    new_table t f g
    "$BATS_TEST_DIRNAME/mixed_load" "$T" "${CELLFS_LOAD_SECONDS:-2}"
    same "$(cat "$MNT/errors")" ''
    # The budget, and what the threads for 32 callers take beside it.
    [[ ${CELLFS_SANITIZED-} ]] || (($(peak_memory) <= 64 + 32 * 2))
    eventually is_at_rest
    echo truncate >"$T/ctl"
    same "$(metric open_file_bytes)" 0
}
