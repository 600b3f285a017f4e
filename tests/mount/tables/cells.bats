#!/usr/bin/env bats
# Cell files and their versions.

load ../helpers

setup() {
    start_mount
    new_table t f g
    mkdir -p "$T/rows/r/f"
    C=$T/rows/r/f/q
    V=$T/versions/r/f/q
}

@test "a cell reads back its bytes, and its value lacks only a line's newline" {
    local bytes value
    while read -r bytes value; do
        send "$bytes" "$C"
        cmp sent "$C"
        same "$(stat -c %s "$C")" "$(stat -c %s sent)"
        same "$(cut -f3 "$T/scan.tsv")" "$value"
    done <<'END'
line\n line
bare bare
\n
two\nlines\n two\nlines\n
张三\n 张三
\x00\x01\n \x00\x01\n
\xff\n \xFF\n
END
    head -c 3000000 /dev/urandom >big
    cp big "$C"
    cmp big "$C"
}

@test "a line that came by put reads with a newline, and other values as they are" {
    put r f:q text
    same "$(od -An -c "$C" | tr -d ' ')" 'text\n'
    put r f:q 'a\nb'
    same "$(od -An -c "$C" | tr -d ' ')" 'a\nb'
}

@test "one open is one version, whatever its writes and descriptors" {
    { /bin/echo a; /bin/echo b; echo c; } >"$C"
    same "$(cells versions=all)" 'r f:q a\nb\nc\n'
    { echo d; echo e; } >>"$C"
    same "$(cells versions=all)" 'r f:q a\nb\nc\nd\ne\n' 'r f:q a\nb\nc\n'
}

@test "each value is read at once, and so is a bare truncation" {
    local i
    # shellcheck disable=SC2016
    dash -c 'for i in $(seq $1); do /bin/echo $i >"$0"; cat "$0"; done' "$C" "$(laps 999)" >seen
    seq "$(laps 999)" | cmp - seen
    # shellcheck disable=SC2016
    dash -c 'for i in $(seq $1); do echo $i >"$0"; : >"$0"; cat "$0"; done' "$C" "$(laps 999)" >seen
    [[ ! -s seen ]]
}

@test "a reader never sees half of a racing echo" {
    echo 0123456789 >"$C"
    bash -c 'while :; do echo 0123456789 >"$0"; echo abcdefghijklmnopqrst >"$0"; done' "$C" &
    # shellcheck disable=SC2016
    bash -c 'for i in $(seq $1); do busybox cat "$0" | cat; cat "$0"; read -r x <"$0"; echo $x; done' \
        "$C" "$(laps 150)" >seen
    same "$(wc -l <seen)" "$(laps 450)"
    same "$(sort -u seen)" 0123456789 abcdefghijklmnopqrst
}

@test "appends from many processes are all kept" {
    local writer writers=()
    for writer in a b c d; do
        bash -c 'for i in {1..100}; do echo $1$i >>"$0"; done' "$C" $writer &
        writers+=($!)
    done
    wait "${writers[@]}"
    same "$(sort -u "$C" | wc -l)" 400
}

@test "O_EXCL lets exactly one creator win" {
    local i racers=()
    for i in {1..8}; do
        (set -C; { echo "$i" >"$C" && echo "$i" >>winners; } 2>/dev/null || true) &
        racers+=($!)
    done
    wait "${racers[@]}"
    same "$(cat "$C")" "$(cat winners)"
}

@test "writes at an offset, and truncation, change part of a cell" {
    echo abcdef >"$C"
    printf XY | dd of="$C" bs=2 seek=1 conv=notrunc status=none
    same "$(cat "$C")" abXYef
    truncate -s 3 "$C"
    same "$(cat "$C")" abX
    python3 -c 'import os, sys; os.truncate(sys.argv[1], 1)' "$C"
    same "$(cat "$C")" a
    touch "$T/rows/r/f/new"
    same "$(cells)" 'r f:new ' 'r f:q a'
}

@test "versions are named and dated in milliseconds, and the oldest are pushed out" {
    mkdir -p "$V"
    local time
    for time in 1000 4000 2000 3000; do
        echo "v$time" >"$V/$time"
    done
    same "$(ls "$V")" 2000 3000 4000
    same "$(cat "$C" "$V/2000")" v4000 v2000
    same "$(stat -c %Y "$C" "$V/3000")" 4 3
    refused "not a version's name" send x "$V/soon"
}

@test "a write with no time is the newest, even after one from the future" {
    embedded_only "HBase has no fractions of a millisecond"
    put r f:q future 4000000000000
    echo now >"$C"
    same "$(cat "$C")" now
    same "$(ls "$V")" 4000000000000 4000000000000.001
}

@test "deleting a version brings back none that was pushed out" {
    echo 2 >"$T/families/f/versions"
    put r f:q one 1
    put r f:q two 2
    put r f:q three 3
    rm "$V/3"
    same "$(ls "$V")" 2
    embedded_only "HBase cannot be told to flush"
    printf 'flush\ncompact major\n' >"$T/ctl"
    same "$(ls "$V")" 2
}

@test "a put after a delete is there, whatever its time" {
    put r f:q first 5000
    rm "$C"
    put r f:q same 5000
    same "$(cat "$C")" same
    rm "$C"
    put r f:q older 1000
    same "$(cells versions=all)" 'r f:q older'
}

@test "rm deletes every version, for good" {
    echo 1 >"$C"
    echo 2 >"$C"
    rm "$C"
    [[ ! -e $C ]]
    echo 3 >"$C"
    same "$(cells versions=all)" 'r f:q 3'
}

@test "a TTL hides old versions, but for min_versions" {
    put r f:q old 1000
    put r f:q older 500
    put r f:fresh new
    echo 1 >"$T/families/f/min_versions"
    echo 1h >"$T/families/f/ttl"
    same "$(cells versions=all)" 'r f:fresh new' 'r f:q old'
    echo 0 >"$T/families/f/min_versions"
    [[ ! -e $C ]]
    same "$(ls "$T/rows/r/f")" fresh
}

@test "mv gives the target one new version, in any family or row" {
    echo 1 >"$C"
    echo 2 >"$C"
    put r g:x before
    mv "$C" "$T/rows/r/g/x"
    same "$(cells versions=all)" 'r g:x 2' 'r g:x before'
    mkdir -p "$T/rows/s/f"
    mv "$T/rows/r/g/x" "$T/rows/s/f/y"
    mv "$T/rows/s" "$T/rows/u"
    same "$(cells versions=all)" 'u f:y 2'
}

@test "a renamed cell's history returns when its name is made again" {
    echo 1 >"$C"
    echo 2 >"$C"
    mv "$C" "$C~"
    [[ ! -e $C ]]
    echo 3 >"$C"
    rm "$C~"
    same "$(cells versions=all)" 'r f:q 3' 'r f:q 2' 'r f:q 1'
}

@test "a file that is open can be renamed or removed" {
    exec 7>"$C.tmp"
    echo x >&7
    mv "$C.tmp" "$C"
    same "$(cat "$C")" x
    echo y >&7
    exec 7>&-
    same "$(cells versions=all)" 'r f:q x\ny\n'
    exec 7>"$C"
    rm "$C"
    echo lost >&7
    exec 7>&-
    same "$(cells)" ''
}

@test "a change through one path shows at once through every other" {
    echo short >"$C"
    same "$(busybox cat "$C" | cat)" short
    put r f:q 'much longer than before'
    same "$(busybox cat "$C" | cat)" 'much longer than before'
    same "$(stat -c %s "$C")" 24
    same "$(cat "$T/prefix=r/rows/r/f/q")" 'much longer than before'
    echo 'delete r f:q' >"$T/ops"
    [[ ! -e $C && ! -r $C && ! -e $V && ! -e $T/prefix=r/rows/r ]]
    run ! cat "$C"
    echo back >>"$C"
    same "$(cat "$C")" back
}

@test "settings read back, and a bad value fails its write" {
    local family=$T/families/f
    same "$(cat "$family"/{versions,min_versions,ttl})" 3 0 forever
    echo 5 >"$family/versions"
    printf 48h >"$family/ttl"
    refused 'not a whole number' send '0\n' "$family/versions"
    refused 'not a duration' send 'soon\n' "$family/ttl"
    refused 'may not be more than' send '9\n' "$family/min_versions"
    refused 'not a compression' send 'gzip\n' "$family/compression"
    remount
    same "$(cat "$family"/{versions,min_versions,ttl})" 5 0 2d
    embedded_only "HBase has its own codecs"
    same "$(cat "$family/compression")" zstd
    echo zstd:9 >"$family/compression"
    same "$(cat "$family/compression")" zstd:9
}

@test "readers of a cell that is replaced by renaming always find it whole" {
    echo 0 >"$C"
    python3 - "$C" <<'END'
import multiprocessing, os, sys, time
cell, deadline = sys.argv[1], time.monotonic() + 1.5

def work(role):
    turn = 0
    while time.monotonic() < deadline:
        turn += 1
        if role == "replace":
            with open(cell + ".new", "w") as file:
                print(turn, file=file)
            os.rename(cell + ".new", cell)
            with open(cell) as file:
                assert int(file.read()) == turn
        elif role == "read":
            with open(cell) as file:
                int(file.read())
        else:
            try:
                open(cell + ".new").close()
            except FileNotFoundError:
                pass

multiprocessing.get_context("fork").Pool(5).map(work, ["replace", "read", "read", "read", "pry"], 1)
END
}
