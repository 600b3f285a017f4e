# Tables that HBase's own Java client made, and that client on the tables that cellfs made.
load helpers

setup_file() {
    start_native
}

teardown_file() {
    stop_native
}

their_table() {
    native create theirs f g
    native put theirs r1 f q one 1000
    native put theirs r2 g '' two 2000
    native put theirs '\x00\xFF/' f '\x01' '\xFE\x0A\x00' 3000
    T=$MNT/tables/theirs
}

@test "the Java client reads what the mount wrote" {
    new_table t f g
    mkdir -p "$T"/rows/r1/f "$T"/versions/r2/g/q
    echo 张三 >"$T/rows/r1/f/name"
    echo old >"$T/versions/r2/g/q/1000"
    put r2 g:q new 2000
    put '\x00\xff' 'f:\t' 'a\nb' 3000
    same "$(native scan t)" '\x00\xFF	f:\x09	a\x0Ab	3000' \
        "r1	f:name	\\xE5\\xBC\\xA0\\xE4\\xB8\\x89	$(ls "$T/versions/r1/f/name")" \
        'r2	g:q	new	2000' 'r2	g:q	old	1000'
    contains "$(native describe t)" "'NEW_VERSION_BEHAVIOR' => 'true'"
}

@test "a value with no newline is plain to the Java client, and its mark goes with it" {
    new_table
    mkdir -p "$T/rows/r/f"
    printf bare >"$T/rows/r/f/q"
    contains "$(native scan t)" 'r	f:q	bare	'
    native put t r f q mine "$(ls "$T/versions/r/f/q")"
    same "$(wc -c <"$T/rows/r/f/q")" 5
    rm "$T/rows/r/f/q"
    same "$(native scan t)" ''
}

@test "the mount reads what the Java client wrote" {
    their_table
    same "$(cat "$T/scan.tsv")" '\x00\xFF/	f:\x01	\xFE\n\x00	3000' 'r1	f:q	one	1000' 'r2	g:	two	2000'
    same "$(ls "$T/rows")" %00%FF%2F r1 r2
    same "$(od -An -tx1 "$T/rows/%00%FF%2F/f/%01")" ' fe 0a 00'
    same "$(cat "$T/rows/r2/g/%-" "$T/families/f/versions")" two 1
}

@test "without a namespace, a mount shows every table as NAMESPACE:TABLE" {
    their_table
    OTHER=$BATS_TEST_TMPDIR/other
    cellfs mount "$CELLFS_HBASE" "$OTHER"
    local name=${STORE##*/}
    contains "$(ls -f "$OTHER/tables")" "$name:theirs"
    same "$(cat "$OTHER/tables/$name:theirs/rows/r1/f/q")" one
    mkdir "$OTHER/tables/${name}b:new" "$OTHER/tables/$name"
    contains "$(ls -f "$OTHER/tables")" "${name}b:new"
    same "$(ls "$MNT/tables")" theirs
    rmdir "$OTHER/tables/$name"
}

@test "a table may be named in any script" {
    native create 用户 f
    native put 用户 r f q one 1000
    same "$(ls "$MNT/tables" && cat "$MNT/tables/用户/rows/r/f/q")" 用户 one
    mkdir "$MNT/tables/हिंदी"
    refused 'cannot name a table' mkdir "$MNT/tables/"$'e\u0301'
}

@test "zstd is HBase's own codec" {
    new_table
    echo zstd:9 >"$T/families/f/compression"
    contains "$(native describe t)" "COMPRESSION => 'ZSTD'"
    put_rows 3000
    native flush t
    same "$(cat "$T/families/f/compression" "$T/count" "$T/rows/r0001234/f/n")" zstd:9 3000 1234
    echo none >"$T/families/f/compression"
    same "$(cat "$T/families/f/compression" "$T/count")" none 3000
}

@test "mounting and reading change nothing" {
    their_table
    before=$(native describe theirs && native raw theirs)
    remount
    ls -lR "$MNT" >/dev/null 2>&1 || true
    grep -r one "$T/rows" "$T/versions" "$T/families" "$T"/scan.*
    remount -o ro
    run ! put r1 f:q changed
    run ! rm -f "$T/rows/r1/f/q"
    run ! mkdir "$MNT/tables/new"
    same "$(native describe theirs && native raw theirs)" "$before"
    same "$(ls "$MNT/tables")" theirs
}

@test "counters of 8 bytes are shared with the Java client" {
    their_table
    same "$(native incr theirs r1 f hits 41)" 41
    same "$(cellfs incr "$T/rows/r1/f/hits")" 42
    same "$(cellfs incr "$T/rows/r1/f/new" -5)" -5
    same "$(native incr theirs r1 f new 1)" -4

    for _ in {1..50}; do printf 'incr\tr1\tf:hits\n'; done >requests
    cat requests >"$T/ops" &
    for _ in {1..50}; do native incr theirs r1 f hits 1 >/dev/null; done
    wait $!
    same "$(native incr theirs r1 f hits 0)" 142
}

@test "rm -r and drop leave their table whole" {
    their_table
    before=$(native describe theirs && native raw theirs)
    mkdir -p "$MNT/tables/ours/families/f"
    T=$MNT/tables/ours put r f:q v
    local top
    for top in "$T" "$T/versions" "$MNT/tables" "$MNT"; do
        run ! rm -r "$top"
        run ! rm -rf "${top:?}/"
        run ! busybox rm -r "$top"
        run ! find "$top" -delete
        run ! python3 -c 'import shutil, sys; shutil.rmtree(sys.argv[1])' "$top"
    done
    run ! rm -r "${T:?}"/* "$MNT"/tables/* "${MNT:?}"/*
    run ! mv "$T" moved
    mkdir empty
    run ! rsync -r --delete empty/ "$MNT/tables"
    contains "$(cat "$MNT/errors")" drop_foreign
    for command in drop truncate 'drop family f'; do
        refused drop_foreign send "$command\n" "$T/ctl"
    done
    refused drop_foreign send '1s\n' "$T/families/f/ttl"
    refused 'tables that it created' send 'split m\n' "$T/ctl"
    same "$(native describe theirs && native raw theirs)" "$before"
    same "$(ls "$MNT/tables")" theirs

    remount -o drop_foreign
    rm -r "$T"
    run ! native describe theirs
}

@test "cells that are named can be changed and removed, and written again at once" {
    their_table
    rm "$T/rows/r1/f/q"
    rm -r "$T/rows/r2"
    same "$(cat "$T/count")" 1
    for i in {1..30}; do printf 'delete\tr\nput\tr\tf:q\t%d\nget\tr\n' "$i"; done >requests
    exec {ops}<>"$T/ops"
    cat requests >&"$ops"
    answers=$(grep '^r' <&"$ops" | cut -f3)
    exec {ops}>&-
    same "$answers" {1..30}
}

@test "a changed setting disturbs no other" {
    their_table
    echo 5 >"$T/families/f/versions"
    described=$(native describe theirs)
    contains "$described" "VERSIONS => '5'"
    same "$(grep -o "COMPRESSION => 'GZ'\|BLOCKSIZE => '8192" <<<"$described" | wc -l)" 4
    [[ $described != *cellfs* ]]
}

@test "answers outlast HBase's flushes, compactions and splits" {
    new_table
    put_rows 3000
    for time in 1 2 3 4; do put r0000001 f:v "v$time" "$time"; done
    rm "$T/versions/r0000001/f/v/4"
    echo 'delete prefix=r00001' >"$T/ctl"
    put r0000100 f:n again 5
    cat "$T/versions=all/scan.tsv" >before
    same "$(wc -l <before)" 2903
    for command in flush 'split r0001500' compact; do
        read -r verb key <<<"$command"
        native "$verb" t ${key:+"$key"}
        cmp - before <"$T/versions=all/scan.tsv"
    done
    contains "$(cat "$T/regions")" r0001500
}
