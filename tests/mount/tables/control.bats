#!/usr/bin/env bats
# ctl, regions and key layouts.
# shellcheck disable=SC2010,SC2011,SC2012 # what ls prints is under test

load ../helpers

setup() {
    start_mount
    new_table t f g
}

ctl() {
    send "$*\n" "$T/ctl"
}

starts() {
    tail -n +3 "$T/regions" | cut -f1 | paste -sd' '
}

@test "ctl lists its commands as comments, and copying that back runs nothing" {
    put r f:q 1
    contains "$(cat "$T/ctl")" '# presplit hex|decimal|uniform N'
    cp "$T/ctl" saved
    cp saved "$T/ctl"
    dd if=saved of="$T/ctl" bs=1 status=none
    same "$(cells)" 'r f:q 1'
    refused 'did you mean truncate?' ctl truncat
    refused 'write: drop' ctl drop t
    same "$(cells)" 'r f:q 1'
}

@test "delete takes the scan options" {
    put_rows 12000
    put r0000001 g:x keep
    ctl 'delete start=r0000007'
    ctl 'delete where=f:n>5'
    ctl 'delete row=r0000001,r0000002 columns=f'
    put r0000003 f:n old 1000
    ctl 'delete to=2000'
    same "$(cells versions=all)" 'r0000001 g:x keep' 'r0000003 f:n 3' 'r0000004 f:n 4' 'r0000005 f:n 5'
    refused 'use truncate' ctl 'delete prefix='
    refused 'use truncate' ctl 'delete reverse=yes'
    same "$(cat "$T/count")" 4
}

@test "drop family, truncate and drop" {
    put r f:q 1
    put r g:q 2
    ctl drop family g
    same "$(cells && ls "$T/families")" 'r f:q 1' f
    mkdir "$T/rows/made"
    ctl truncate
    same "$(ls "$T/rows")" ''
    put r f:q 3
    same "$(cat "$T/rows/r/f/q")" 3
    ctl drop
    [[ ! -e $T && ! -e $T/rows/r/f/q ]]
    new_table
    put r f:q 4
    same "$(cat "$T/rows/r/f/q")" 4
}

@test "a clone shares files and then goes its own way" {
    embedded_only "the gateway cannot clone"
    put_rows 1000
    ctl clone copy
    local copy=$MNT/tables/copy
    same "$(cut -f1 "$copy/files")" "$(cut -f1 "$T/files")"
    ctl truncate
    same "$(cat "$T/count" "$copy/count")" 0 1000
    refused 'clone NAME' mv "$copy" "$MNT/tables/other"
}

@test "an inbox is read newest first from one of its regions" {
    embedded_only "the gateway counts no reads"
    new_table user_msg info msg
    ctl split {1..9} {a..f}
    put a3_1001_9223370536854775000 info:name 张三
    put a3_1001_9223370536854775000 msg:content first
    put a3_1001_9223370536854774000 msg:content second
    same "$(tail -n +2 "$T/regions" | wc -l)" 16
    cut -f1,5 "$T/regions" >before
    same "$(cells prefix=a3_1001_/limit=10)" 'a3_1001_9223370536854774000 msg:content second' \
        'a3_1001_9223370536854775000 info:name 张三' 'a3_1001_9223370536854775000 msg:content first'
    same "$(cut -f1,5 "$T/regions" | grep -vxFf before | cut -f1)" a
}

@test "regions are pre-split, split and merged" {
    embedded_only "the gateway cannot merge"
    ctl presplit hex 4
    same "$(starts)" '4 8 c'
    ctl merge 8
    ctl split a%20b
    same "$(starts)" '4 a b c'
    new_table decimal
    ctl presplit decimal 4
    same "$(starts)" '25 5 75'
    new_table uniform
    ctl presplit uniform 4
    same "$(starts)" '@ \x80 \xC0'
}

@test "regions split by themselves, and a scan meanwhile sees each row once" {
    embedded_only "HBase decides its own splits"
    remount -o memory=8M
    echo 64K >"$T/split_size"
    same "$(cat "$T/split_size")" 64K
    put_rows 60000
    cut -f1 "$T/scan.tsv" >before
    bash -c 'for i in 1 2 3; do printf "flush\nsplit\n" >"$0"; done' "$T/ctl" &
    while kill -0 $! 2>/dev/null; do
        cut -f1 "$T/scan.tsv" | cmp - before
    done
    wait $!
    (($(wc -l <"$T/regions") > 9))
    seq -f r%07g 60000 | cmp - <(cut -f1 "$T/scan.tsv")
}

@test "ascending keys make a hot spot, which salt spreads" {
    embedded_only "the gateway counts no writes"
    ctl presplit hex 8
    put_rows 50000
    same "$(grep hot "$T/regions" | cut -f1)" e
    contains "$(cellfs status "$MNT")" 'hot spot: the region from "e"'
    new_table salted
    echo salt:8 >"$T/key_layout"
    put_rows 50000
    run ! grep hot "$T/regions"
}

@test "users keep their own keys under every layout" {
    local layout
    for layout in salt:4 hash reverse; do
        new_table ${layout%:*}
        echo $layout >"$T/key_layout"
        put_rows 50
        mkdir "$T/rows/made"
        same "$(cat "$T/key_layout" "$T/rows/r0000017/f/n")" $layout 17
        same "$(ls -U "$T/rows" | sort)" made "$(seq -f r%07g 50)"
        same "$(cells "after=$(cut -f1 "$T/limit=20/scan.tsv" | tail -n 1)")" "$(cells | tail -n 30)"
        refused 'while a table is empty' send 'plain\n' "$T/key_layout"
    done
    run ! cat "$T/prefix=r/scan.tsv"
    logged reverse
    same "$(cut -f1 "$MNT/tables/salt/start=r0000048/scan.tsv")" r0000048 r0000049 r0000050
    refused 'not a key layout' send 'salt\n' "$T/key_layout"
}

@test "reading one family touches no other's files, and Bloom filters turn away absent rows" {
    embedded_only "these are the embedded engine's figures"
    seq -f $'r%g0\tf:q\tv' 20000 | cat >"$T/put.tsv"
    seq -f $'r%g0\tg:q\tv' 20000 | cat >"$T/put.tsv"
    ctl flush
    remount
    same "$(wc -l <"$T/columns=f/scan.tsv")" 20000
    (($(metric family_block_reads_total 'family="f"') > 0))
    same "$(metric family_block_reads_total 'family="g"')" 0
    same "$(seq -f r%g5 10000 | cellfs get "$T/columns=f")" ''
    (($(metric bloom_checks_total) > 9900))
    (($(metric bloom_rejections_total) * 1000 > $(metric bloom_checks_total) * 985))
}
