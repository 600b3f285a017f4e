#!/usr/bin/env bats
# cellfs backup, check and salvage.

load helpers

setup() {
    embedded_only "a cluster has its own tools"
    start_mount
    new_table
}

# damage FILE OFFSET
damage() {
    printf 'damaged!' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "a backup taken during writes is a store with a prefix of them" {
    put_rows 300000
    for ((i = 1; ; i++)); do printf 'w%07d\tf:n\t%d\n' $i $i; done >"$T/put.tsv" 3>&- &
    eventually test -e "$T/rows/w0000100"
    cellfs backup "$MNT" copies/today
    kill $!
    wait $! || true
    same "$(stat -c %a copies/today)" 700

    cellfs unmount "$MNT"
    STORE=$PWD/copies/today start_mount
    same "$(cat "$T/prefix=r/count")" 300000
    local count
    count=$(cat "$T/prefix=w/count")
    ((count >= 100))
    same "$(cells prefix=w | cut -d' ' -f3)" "$(seq "$count")"
}

@test "a backup goes only to an empty directory outside the mount" {
    mkdir used && touch used/notes
    run ! cellfs backup "$MNT" used
    contains "$output" 'needs an empty directory, and this has "notes"'
    run ! cellfs backup "$MNT" "$MNT/tables/copy"
    contains "$output" "lies inside"
    run ! cellfs backup "$MNT" "$STORE"
    contains "$output" "in use"
}

@test "check passes a sound store, also after kill -9, and refuses one in use" {
    put_rows 1000
    run -2 cellfs check "$STORE"
    contains "$output" "in use"
    kill -9 "$DAEMON"
    eventually cellfs check "$STORE"
    start_mount
    cellfs unmount "$MNT"
    same "$(cellfs check "$STORE")" "$STORE is sound"
    run -2 cellfs check .
    contains "$output" "not a cellfs store"
}

@test "damage is an error that names the file, and salvage keeps the rest" {
    put_rows 100000
    cellfs unmount "$MNT"
    local file
    file=$(basename "$STORE"/*.sst)
    damage "$STORE/$file" 20000
    start_mount
    refused "$file is damaged" cp "$T/scan.tsv" partial
    same "$(cat "$T/rows/r0099999/f/n")" 99999
    run ! cellfs backup "$MNT" copy
    contains "$output" "$file is damaged"
    cellfs unmount "$MNT"

    run -1 cellfs check "$STORE"
    contains "$output" "$file is damaged at byte"
    run -1 cellfs salvage "$STORE" saved
    [[ $output =~ rows\ from\ \"(r[0-9]+)\"\ to\ \"(r[0-9]+)\" ]]
    local first=${BASH_REMATCH[1]} last=${BASH_REMATCH[2]}
    cellfs check saved

    STORE=$PWD/saved start_mount
    same "$(cells)" "$(awk -v first="$first" -v last="$last" 'BEGIN {
        for (i = 1; i <= 100000; i++) {
            row = sprintf("r%07d", i)
            if (row < first || row > last) print row, "f:n", i
        } }')"
    (($(cat "$T/count") > 99000))
}

@test "a damaged manifest stops the mount, and salvage loses nothing" {
    put_rows 1000
    cellfs unmount "$MNT"
    damage "$STORE/MANIFEST" 16
    run ! cellfs mount "$STORE" "$MNT"
    contains "$output" "MANIFEST is damaged"
    run -1 cellfs salvage "$STORE" saved
    STORE=$PWD/saved start_mount
    same "$(cat "$T/count")" 1000
}

@test "the commands of docs/guarantees.md" {
    check_page docs/guarantees.md
}

@test "cellfs get fails at a damaged block, however many rows come before it" {
    put_rows 100000
    cut -f1 "$T/scan.tsv" >keys
    cellfs unmount "$MNT"
    local file=("$STORE"/*.sst)
    damage "${file[0]}" $(($(stat -c %s "${file[0]}") * 9 / 10))
    start_mount
    run ! bash -c "cellfs get '$T' <keys >got"
    contains "$output" ".sst is damaged"
    (($(wc -l <got) > 10000))
    cut -f1 got | cmp - <(head -n "$(wc -l <got)" keys)
    logged ".sst is damaged"
}
