# Two mounts of one cluster.
load helpers

setup() {
    start_mount
    second_mount
    new_table
    U=$OTHER/tables/t
    mkdir -p "$T/rows/r/f"
}

# on_both COMMAND...: runs it twice at once, with each mount's table as its last argument.
on_both() {
    "$@" "$T" &
    local first=$!
    "$@" "$U"
    wait "$first"
}

@test "cells written through one mount show at once through the other" {
    for i in {1..20}; do
        echo "$i" >"$T/rows/r/f/q"
        same "$(cat "$U/rows/r/f/q")" "$i"
        echo "longer $i" >"$U/rows/r/f/q"
        same "$(cat "$T/rows/r/f/q")" "longer $i"
    done
    rm "$T/rows/r/f/q"
    [[ ! -e $U/rows/r/f/q ]]
    same "$(cat "$U/count")" 0
}

@test "tables, families and settings show within a second" {
    same "$(ls "$U/families")" f
    mkdir "$T/families/g"
    echo 7 >"$T/families/f/versions"
    echo hash >"$T/key_layout"
    sleep 1
    same "$(ls "$U/families" && cat "$U/families/f/versions" "$U/key_layout")" f g 7 hash
    T=$U put r g:q v
    same "$(cells)" 'r g:q v'
    echo drop >"$T/ctl"
    sleep 1
    [[ ! -e $U ]]
    new_table t h
    same "$(ls "$U/families")" h
}

@test "a setting that is changed while a family is being added loses neither" {
    for i in {1..6}; do
        mkdir "$T/families/g$i" &
        sleep "0.0$((i - 1))"
        echo "${i}G" >"$T/split_size"
        wait $!
    done
    same "$(ls "$T/families" && cat "$T/split_size")" f g{1..6} 6G
}

count_up() {
    for _ in {1..100}; do printf 'incr\tr\tf:n\n'; done | cat >"$1/ops"
}

@test "increments from both are all counted" {
    on_both count_up
    same "$(cat "$T/rows/r/f/n")" 200
}

append_lines() {
    for i in {1..40}; do echo "$1 $i" >>"$1/rows/r/f/log"; done
}

@test "appends from both are all kept, once" {
    echo start >"$T/rows/r/f/log"
    on_both append_lines
    same "$(sort -u "$U/rows/r/f/log" | wc -l) $(wc -l <"$T/rows/r/f/log")" '81 81'
}

swap_each() {
    for i in {1..20}; do
        if cellfs cas "$1/rows/r/f/$i" free taken; then echo "$i" >>won; fi
    done
}

@test "each cas has one winner" {
    for i in {1..20}; do echo free >"$T/rows/r/f/$i"; done
    on_both swap_each
    same "$(sort -n won)" {1..20}
}

create_each() {
    for i in {1..20}; do
        if (set -o noclobber && : >"$1/rows/r/f/$i") 2>/dev/null; then echo "$i" >>won; fi
    done
}

@test "each exclusive create has one winner" {
    put r f:keep v
    on_both create_each
    same "$(sort -n won)" {1..20}
}

@test "a table moves in and out with cat" {
    cellfs unmount "$OTHER"
    cellfs mount "$BATS_TEST_TMPDIR/store" "$OTHER"
    mkdir -p "$U/families/f" "$OTHER/tables/back/families/f"
    printf 'r\tf:q\told\t5\nr\tf:q\tmid\t7.001\nr\tf:q\tnew\t7.002\n\\x00\tf:\t\\xff\t9\n' >"$U/put.tsv"
    cat "$U/versions=all/scan.tsv" >"$T/put.tsv"
    cat "$T/versions=all/scan.tsv" >"$OTHER/tables/back/put.tsv"
    same "$(cat "$OTHER/tables/back/versions=all/scan.tsv")" '\x00	f:	\xFF	9' 'r	f:q	new	7' 'r	f:q	old	5'
}

@test "a scan that passes its reported size is read whole, or fails loudly" {
    awk 'BEGIN { for (i = 0; i < 9000; i++) printf "r%05d\tf:q\t%08000d\n", i, i }' | cat >"$T/put.tsv"
    cat "$T/scan.tsv" >saved
    (($(stat -c %s "$T/scan.tsv") < $(stat -c %s saved)))
    same "$(wc -l <saved)" 9000
    cp "$T/scan.tsv" copy
    cmp saved copy
    run ! rsync "$T/scan.tsv" synced
    run ! tar cf scan.tar -C "$T" scan.tsv
}

@test "the commands in docs/hbase.md work" {
    cellfs unmount "$OTHER"
    OTHER=$BATS_TEST_TMPDIR/local
    cellfs mount "$BATS_TEST_TMPDIR/store" "$OTHER"
    check_page docs/hbase.md
}
