#!/usr/bin/env bats
# put.csv and put.jsonl, as people and programs write them.

load ../helpers

setup() {
    start_mount
    new_table
}

# like_clean TEXT [VIEW [FORMAT]]: the text gives the same cells as a clean file.
like_clean() {
    send "$1" "$T/${2:-.}/put.${3:-csv}"
    same "$(cells)" 'u1 f:city Zürich' 'u1 f:name Ann' 'u2 f:name Bob'
    same "$(cat "$MNT/errors")" ''
    echo 'delete prefix=u' >"$T/ctl"
}

@test "CSV may come from Windows, a spreadsheet or a keyboard" {
    like_clean 'id,name,city\nu1,Ann,Zürich\nu2,Bob,\n'
    like_clean '\xef\xbb\xbf"id","name","city"\r\n"u1","Ann","Zürich"\r\n"u2","Bob",""'
    like_clean 'id,name,city\ru1,Ann,Zürich\ru2,Bob,'
    like_clean 'id,name,city\r\r\nu1,Ann,Zürich\r\r\nu2,Bob,\r\r\n'
    like_clean 'id;name;city\nu1;Ann;Zürich\nu2;Bob;\n'
    like_clean 'id\tname\tcity\nu1\tAnn\tZürich\nu2\tBob\t\n'
    like_clean 'sep=|\nid|name|city\nu1|Ann|Zürich\nu2|Bob|\n'
    like_clean 'id, name, city\nu1, Ann, "Zürich"\nu2, Bob, \n'
    like_clean 'Staff list,,\n,,\nid,name,city,,\nu1,Ann,Zürich,,\n\n,,,,\nu2,Bob,\n'
    like_clean 'Staff, as of May\n\nid;name;city\nu1;Ann;Zürich\nu2;Bob;\n'
    like_clean 'id,name,city\nu1,Ann,Zürich\n\xef\xbb\xbfid,name,city\nu2,Bob,\n'
}

@test "views name the header, the key and the encoding" {
    like_clean 'u1,Ann,Zürich\nu2,Bob,\n' header=id,name,city
    like_clean 'name,id,f:city\nAnn,u1,Zürich\nBob,u2,\n' key=id
    like_clean 'id,name,city\nu1,Ann,Zürich\nu2,Bob\n' short=pad
    like_clean 'id,name,city\nu1,Ann,Z\xfcrich\nu2,Bob,\n' encoding=windows-1252
    printf 'a,b,n\r\nx,y,Ā\r\n' | iconv -t utf-16 | dd bs=1 of="$T/encoding=utf-16/key=b,a/put.csv" status=none
    same "$(cells)" 'y_x f:n Ā'
}

@test "quoted fields may hold anything, and be cut anywhere" {
    printf 'id,text\nk,"a,""b""\nc"\n' | dd bs=1 of="$T/put.csv" status=none
    same "$(cells)" 'k f:text a,"b"\nc'
}

@test "the first line end outside quotes says whether CR ends a line" {
    printf 'id,text\rk,"a\rb"\rl,c\r' | dd bs=1 of="$T/put.csv" status=none
    printf 'id,"x\ry"\r\nm,a\rb\r\n' | dd bs=1 of="$T/put.csv" status=none
    same "$(cells)" 'k f:text a\nb' 'l f:text c' 'm f:x\ry a\rb'
    refused 'line 3: the key is empty' send 'id,a\rk,1\r,2\r' "$T/put.csv"
}

@test "what is wrong or ambiguous in CSV gets a message" {
    refused 'line 3: the key is empty' send 'id,a\nk,1\n,2\n' "$T/put.csv"
    refused 'line 2: 3 fields where the header has 2' send 'id,a\nk,Smith, J\n' "$T/put.csv"
    refused 'line 4: 1 field where' send 'id,a\nk,"1\n"\nshort\n' "$T/put.csv"
    refused 'after its closing quote' send 'id,a\nk,"x"y\n' "$T/put.csv"
    refused 'names "a" twice' send 'id,a,a\nk,1,2\n' "$T/put.csv"
    refused 'no column "nope"' send 'id,a\nk,1\n' "$T/key=nope/put.csv"
    refused 'no family "g"' send 'id,g:a\nk,1\n' "$T/bad=skip/put.csv"
    refused 'encoding=' send 'id,a\nk,caf\xe9\n' "$T/put.csv"
    refused 'use the view short=pad' send 'id,a,b\nk,1\n' "$T/put.csv"
    refused 'CR alone' send 'k\tf:a\t1\rl\tf:a\t2\r' "$T/put.tsv"
    echo u9,Zoe >"$T/put.csv"
    logged 'was taken for the header'
    echo id,a >"$T/put.csv"
    logged '"u9"'
    mkdir "$T/families/g"
    refused 'use the view family=F' send 'id,a\nk,1\n' "$T/put.csv"
    same "$(cut -f1 "$T/scan.tsv")" k
}

@test "records that overwrite one another are counted, with the remedy" {
    send 'city,year,n\nRome,2020,1\nRome,2021,2\nOslo,2020,3\nRome,2022,4\n' "$T/put.csv"
    logged '2 records overwrote earlier ones of the same import; use the view key='
}

@test "JSON Lines takes members in any order, and values of any type" {
    like_clean '\xef\xbb\xbf{"id": "u1", "name": "Ann", "city": "Z\\u00fcrich"}\r\n\n{"city":null,"name":"Bob","id":"u2"}' . jsonl
    send '{"row":7,"n":1.50,"ok":true,"tags":["a", {"b":[]}],"none":""}\n' "$T/put.jsonl"
    same "$(cells)" '7 f:n 1.50' '7 f:ok true' '7 f:tags ["a", {"b":[]}]'
}

@test "a bad JSON record stores no part of itself" {
    refused 'line 2: it is not JSON' send '{"id":"a","n":1}\n{"id":"b","n":1,}\n' "$T/put.jsonl"
    refused 'no family "g"' send '{"id":"c","n":1,"g:x":2}\n' "$T/put.jsonl"
    refused 'jq -c' send '[{"id":"d","n":1}]\n' "$T/put.jsonl"
    refused 'jq -c' send '{\n"id":"d","n":1}\n' "$T/put.jsonl"
    send '{"id":"e","n":1} 5\n{"id":"f"\n{"id":"g","n":2}\n{"n":3}\n' "$T/bad=skip/put.jsonl"
    same "$(cells)" 'a f:n 1' 'g f:n 2'
}

@test "a real file goes in with cat, and comes out whole after kill -9" {
    [[ -f ${CELLFS_TEST_DATA-}/runways.csv ]] || skip "CELLFS_TEST_DATA has no runways.csv"
    cat "$CELLFS_TEST_DATA/runways.csv" >"$T/put.csv"
    crash_and_remount
    same "$(cat "$T/rows/269408/f/surface")" ASPH-G
    python3 - "$CELLFS_TEST_DATA/runways.csv" "$T/key=id/scan.csv" <<'END'
import csv, sys
source, copy = ({row["id"]: row for row in csv.DictReader(open(path, newline=""))} for path in sys.argv[1:])
assert source == copy
END
}
