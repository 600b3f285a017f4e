#!/usr/bin/env bats
# Names, directories and listings.
# shellcheck disable=SC2011,SC2012 # what ls prints is under test

load ../helpers

setup() {
    start_mount
    new_table t f g
}

@test "the root and a table list their built-in names" {
    same "$(ls "$MNT")" README errors series stats tables
    contains "$(cat "$MNT/README")" 'mkdir -p tables/'
    local files='files '
    [[ -z ${CELLFS_TEST_STORE-} ]] || files= # HBase tells of none
    same "$(ls -f "$T" | xargs)" \
        ". .. rows versions families put.tsv put.csv put.jsonl scan.tsv scan.csv scan.jsonl count ops regions ${files}key_layout split_size ctl"
    same "$(ls -f "$T/limit=1" | xargs)" '. .. rows scan.tsv scan.csv scan.jsonl count'
    refused 'no file can be made' touch "$T/notes"
    refused 'only be read' send x "$T/scan.tsv"
}

@test "a name exists only with data or after mkdir" {
    put b f:q 1
    mkdir -p "$T/rows/a/g" "$T/rows/c" "$T/rows/b/g"
    same "$(cd "$T" && find rows -mindepth 1)" rows/a rows/a/g rows/b rows/b/f rows/b/f/q rows/b/g rows/c
    [[ ! -e $T/rows/d && ! -e $T/rows/a/f && ! -e $T/rows/b/f/x ]]
    same "$(cat "$T/count")" 1
    refused 'no family "h"' mkdir "$T/rows/a/h"
    rmdir "$T/rows/c"
    same "$(ls "$T/rows")" a b
    remount
    same "$(cd "$T" && find rows -mindepth 1)" rows/b rows/b/f rows/b/f/q
}

@test "rmdir never deletes data" {
    put r f:q 1
    local directory
    for directory in rows/r/f rows/r rows versions/r/f/q families/f families ../t ..; do
        run ! rmdir "$T/$directory"
    done
    same "$(cells)" 'r f:q 1'
    rmdir "$T/families/g"
    same "$(ls "$T/families")" f
}

@test "removing a built-in name changes nothing" {
    put r f:q 1
    rm "$T"/{scan.tsv,put.csv,count,ctl,ops,key_layout,families/f/ttl} "$MNT/stats"
    same "$(cat "$T/count" "$T/families/f/ttl")" 1 forever
}

@test "rm -r removes a row, or a table, whose name can be used again" {
    put a f:q 1
    put a g:q 2
    put b f:q 3
    mkdir -p "$T/rows/empty/f" "$T/versions/b/f/unwritten"
    rm -r "$T/rows/a"
    [[ ! -e $T/rows/a ]]
    same "$(cells)" 'b f:q 3'
    rm -r "$T"
    [[ ! -e $T && ! -e $T/rows/b/f/q ]]
    new_table
    same "$(ls "$T/rows" "$T/families" | xargs)" "$T/families: f $T/rows:"
}

@test "odd keys are escaped, and plain names are left alone" {
    local key name
    while read -r key name; do
        put "$key" "f:$key" "$name"
        same "$(ls "$T/rows")" "$name"
        same "$(cat "$T/rows/$name/f/$name")" "$name"
        rm -r "$T/rows/${name:?}"
    done <<'END'
a/b a%2Fb
\x00\xFF %00%FF
. %2E
.. %2E%2E
100% 100%
a%20b a%20b
a%2Fb a%252Fb
%- %25-
张三 张三
END
    put r f: empty
    same "$(ls "$T/rows/r/f")" %-
    refused 'raw control byte' mkdir "$T/rows/"$'a\tb'
    refused 'never empty' mkdir "$T/rows/%-"
}

@test "a key too long for a name works under a shortened one" {
    local long name
    long=$(printf 'k%.0s' {1..2000})
    put "${long}a" "f:$long" first
    put "${long}b" "f:$long" second
    name=$(ls "$T/prefix=k/limit=1/rows")
    same "${#name}" 255
    remount
    same "$(cat "$T/rows/$name"/f/*)" first
    cp -r "$T/rows/$name" "$T/rows/copy"
    same "$(cells row=copy)" "copy f:$long first"
    cellfs cas "$T/rows/$name"/f/* first changed
    same "$(cat "$T/rows/$name"/f/*)" changed
    rm -r "$T/rows/${name:?}"
    same "$(cut -f3 "$T/scan.tsv")" first second
}

@test "listings are complete and in key order, with the inode numbers that stat gives" {
    put_rows 5000
    ls -f "$T/rows" | tail -n +3 >listed
    cut -f1 "$T/scan.tsv" | cmp - listed
    python3 - "$T" <<'END'
import os, sys
for directory in ("", "/rows", "/rows/r0000001", "/rows/r0000001/f"):
    for entry in list(os.scandir(sys.argv[1] + directory))[:20]:
        assert entry.inode() == os.stat(entry.path).st_ino, entry.path
END
}

@test "find -delete removes every row" {
    put_rows $((${CELLFS_TEST_EFFORT:-1} > 1 ? 50000 : $(laps 2500)))
    find "$T/rows" -mindepth 1 -delete
    same "$(cat "$T/count")" 0
}

@test "a row can have very many qualifiers" {
    seq -f $'wide\tf:q%06g\tv' 100000 | cat >"$T/put.tsv"
    same "$(ls -f "$T/rows/wide/f" | wc -l)" 100002
    same "$(cat "$T/rows/wide/f/q054321")" v
    same "$(awk -F, '{ print NF }' "$T/scan.csv")" 100001 100001
    same "$(jq length "$T/scan.jsonl")" 100001
}

@test "a working directory outlasts the pruning of other names" {
    embedded_only "it takes thousands of round trips, and the store has no part in it"
    remount -o memory=4M
    put_rows 1500
    cd "$T/rows/r0000001/f"
    same "$(find "$T/rows" -type f -size -2 | wc -l)" 1500
    same "$(/bin/pwd && cat n)" "$T/rows/r0000001/f" 1
}
