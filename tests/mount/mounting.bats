#!/usr/bin/env bats
# Mounting and unmounting, and the commands that look at a whole mount.

load helpers

setup() {
    start_mount
    new_table
}

is_running() {
    [[ -e /proc/$1/status ]] && ! grep -q '^State:.Z' "/proc/$1/status"
}

has_ended() {
    ! is_running "$1"
}

@test "unmount returns once the daemon has gone, and the data is there next time" {
    printf 'r\tf:q\tlast' >"$T/put.tsv"
    cellfs unmount "$MNT/"
    has_ended "$DAEMON"
    run ! is_mounted
    start_mount
    same "$(cells)" 'r f:q last'
}

@test "a store or a mount point in use is refused" {
    run -1 cellfs mount other "$MNT"
    contains "$output" 'already mounted'
    run -1 cellfs mount inner/store inner
    contains "$output" 'one inside the other'
    embedded_only "HBase takes any number of mounts"
    run -1 cellfs mount "$STORE" second
    contains "$output" "is in use: it is mounted at $MNT"
}

@test "unmount refuses while a file is open, and loses nothing" {
    exec 7>"$T/put.tsv"
    run -1 cellfs unmount "$MNT" 7>&-
    contains "$output" 'is in use'
    printf 'r\tf:q\tv\n' >&7
    exec 7>&-
    same "$(cells)" 'r f:q v'
}

@test "SIGTERM unmounts at once, keeping whole records and no fragment" {
    mkdir -p "$T/rows/c/f"
    echo old >"$T/rows/c/f/q"
    exec 7>"$T/put.tsv" 8>"$T/rows/c/f/q" 9<"$T/rows"
    printf 'r\tf:q\twhole\ns\tf:q\tpar' >&7
    cat "$T/follow=yes/scan.tsv" >followed 2>&1 &
    eventually test -s followed
    kill "$DAEMON"
    eventually has_ended "$DAEMON"
    run ! is_mounted
    exec 7>&- 8>&- 9<&-
    start_mount
    same "$(cells)" 'c f:q old' 'r f:q whole'
}

@test "a dead mount is cleared by mount or by unmount" {
    put r f:q v
    crash_and_remount
    same "$(cells)" 'r f:q v'
    same "$(grep -c " $MNT " /proc/self/mounts)" 1
    kill -9 "$DAEMON"
    eventually has_ended "$DAEMON"
    run -1 cellfs status "$MNT"
    contains "$output" 'has died'
    cellfs unmount "$MNT"
    run ! is_mounted
}

@test "-f stays in the foreground, logs to stderr, and ends with a plain unmount" {
    cellfs unmount "$MNT"
    cellfs mount -f "$STORE" "$MNT" 2>log &
    eventually test -d "$T"
    eventually fusermount3 -u "$MNT"
    wait $!
    contains "$(cat log)" "is mounted at $MNT"
}

@test "it can be called as mount.fuse3 calls it" {
    cellfs unmount "$MNT"
    cellfs "$STORE" "$MNT" -o rw,noatime,memory=64M,sync,dev,suid
    put r f:q v
    same "$(findmnt -no SOURCE,FSTYPE "$MNT" | xargs)" "$STORE fuse.cellfs"
}

@test "a read-only mount refuses every change" {
    put r f:q v
    remount -o ro
    run ! put r f:q w
    run ! rm "$T/rows/r/f/q"
    run ! mkdir "$MNT/tables/new"
    run ! send 'drop\n' "$T/ctl"
    contains "$output" 'Read-only file system'
    same "$(cells)" 'r f:q v'
}

@test "status sums up the mount" {
    put_rows 10
    run -0 cellfs status "$MNT"
    contains "$output" 'Records: 10 stored, 0 refused'
    grep -E '^t +1 .* plain +f$' <<<"$output"
    mkdir "$MNT"/series/{db,db2}
    send 'm,h=a v=1\nm,h=b v=1\n' "$MNT/series/db/write.lp"
    remount
    run -0 cellfs status "$T"
    grep -E '^db2 +0 +0 ' <<<"$output"
    grep -E '^db +1 +2 ' <<<"$output"
    embedded_only "the gateway gives no sizes"
    grep -E '^db +1 +2 +[1-9]' <<<"$output"
}

@test "load takes plain and zstd input, and prints the cause of a refusal" {
    seq -f $'r%g\tf:q\tv' 100000 | zstd -q >rows.zst
    run -0 cellfs load rows.zst "$T/put.tsv"
    same "$output$(cat "$T/count")" 100000
    printf 'a\tf:q\t1\nb\tnope:q\t2\n' >bad.tsv
    run -1 cellfs load bad.tsv "$T/put.tsv"
    contains "$output" 'bad.tsv: line 2: there is no family "nope"'
    run -0 cellfs load - "$T/bad=skip/put.tsv" <bad.tsv
    contains "$output" '1 bad record was skipped'
    run -1 cellfs load - "$T/put.csv" <<<'k,v'
    contains "$output" 'taken for the header'
    printf 'a\tf:q\t1\nb\t overwrote :q\t2' >last.tsv
    run -1 cellfs load last.tsv "$T/put.tsv"
    run -0 cellfs load - "$T/put.csv" <<<$'k,v\na,1\na,2'
    contains "$output" '1 record overwrote'
    run -1 cellfs load bad.tsv "$T"
    contains "$output" 'name a file in it'
}

@test "load leaves no fragment of a cut archive" {
    seq -f $'r%g\tf:q\tvalue' 200000 | zstd -q >rows.zst
    head -c $(($(stat -c %s rows.zst) / 2)) rows.zst >cut.zst
    run -1 cellfs load cut.zst "$T/put.tsv"
    contains "$output" 'cut short'
    same "$(cut -f3 "$T/scan.tsv" | uniq)" value
}

@test "load draws a progress bar on a terminal" {
    printf 'a\tf:q\t1\n' >one.tsv
    contains "$(script -qec "cellfs load one.tsv $T/put.tsv" /dev/null </dev/null)" '####] 100%'
}

@test "errors keeps users' text on one harmless line" {
    run ! cat "$T/"$'x\e[2J\n=1/scan.tsv'
    same "$(wc -l <"$MNT/errors")" 1
    logged 'tables/t/x\x1B[2J\x0A=1: unknown option'
}
