#!/usr/bin/env bats
# Scans and their options.
# shellcheck disable=SC2010,SC2011,SC2012 # what ls prints is under test

load ../helpers

setup() {
    start_mount
    new_table t f g
    cat >"$T/put.tsv" <<'END'
111	f:n	9	1000
111	f:n	10	2000
111	g:s	apple	2000
112	f:n	100	3000
113	g:s	a,b	4000
2	f:n	-1.5	1704067200000
END
}

# rows VIEW EXPECTED: every file of the view agrees on the rows.
rows() {
    same "$(cut -f1 "$T/$1/scan.tsv" | uniq | xargs)" "$2"
    same "$(tail -n +2 "$T/$1/scan.csv" | cut -d, -f1 | xargs)" "$2"
    same "$(cut -d'"' -f4 "$T/$1/scan.jsonl" | xargs)" "$2"
    same "$(ls -U "$T/$1/rows" | xargs)" "$2"
    same "$(cat "$T/$1/count")" "$(wc -w <<<"$2")"
}

@test "options on keys narrow one another, in any order" {
    rows . '111 112 113 2'
    rows row=2,111,7,2 '111 2'
    rows prefix=11/start=112 '112 113'
    rows start=112/stop=2 '112 113'
    rows 'match=[13]$' '111 113'
    rows limit=2/after=111 '112 113'
    rows prefix=9 ''
}

@test "scans reverse, and page in either direction" {
    rows reverse=yes '2 113 112 111'
    rows reverse=yes/after=113/limit=1 112
    rows reverse=yes/prefix=11/stop=113 '112 111'
    rows reverse=yes/row=111,2 '2 111'
}

@test "where compares bytes for equality and numbers for order" {
    rows where=f:n=10 111
    rows where=f:n=10.0 ''
    rows 'where=f:n!=10' '112 2'
    rows 'where=f:n>9' '111 112'
    rows 'where=f:n<=10/where=f:n>=0' 111
    rows 'where=g:s~^a.p' 111
    rows where=g:s=a%2Cb 113
    rows 'family=f/where=n>10' 112
    refused 'write F:Q, or put family=F' cat "$T/where=n=10/count"
    rows 'where=f:n<0/limit=1' 2
    same "$(cells 'where=f:n<50/columns=g')" '111 g:s apple'
}

@test "columns, versions and times choose cells" {
    rows columns=g '111 113'
    same "$(cells columns=f:n/versions=all/row=111)" '111 f:n 10' '111 f:n 9'
    same "$(cells from=1000/to=2000)" '111 f:n 9'
    rows from=2024-01-01 2
    rows from=1704067200 2
    rows 'from=2024-01-01 00:30/tz=Europe%2FParis' 2
    rows 'from=2024-01-01 00:30' ''
    rows from=-1h ''
    rows to=0 ''
}

@test "CSV and JSON Lines have a record for each row, or for each of its times" {
    same "$(cat "$T/stop=2/scan.csv")" row,f:n,g:s 111,10,apple 112,100, '113,,"a,b"'
    same "$(cat "$T/row=111/columns=g:s,f:none,f:n/scan.csv")" row,g:s,f:none,f:n 111,apple,,10
    same "$(cat "$T/family=g/key=id/limit=1"/scan.{csv,jsonl})" id,s 111,apple '{"id":"111","s":"apple"}'
    same "$(cat "$T/row=111/versions=all"/scan.{csv,jsonl})" \
        row,:time,f:n,g:s 111,2000,10,apple 111,1000,9, \
        '{"row":"111",":time":2000,"f:n":"10","g:s":"apple"}' '{"row":"111",":time":1000,"f:n":"9"}'
}

@test "each format copies a table" {
    put 'k\t"\\,' 'f:a:b\n' ' "x"\r\ny\\ 张' 7
    local source=$T format
    for format in csv jsonl tsv; do
        [[ $format == csv ]] || T=$source put '\xff\x00' 'g:' '\xc3\x28\x01' 8
        new_table $format f g
        cat "$source/versions=all/scan.$format" >"$T/put.$format"
        cmp {"$source","$T"}/versions=all/scan.tsv
    done
}

@test "a view's rows/ shows only what the view does, and cannot be changed" {
    local view=$T/columns=f/limit=2/to=3001
    same "$(cd "$view" && grep -r . rows)" rows/111/f/n:10 rows/112/f/n:100
    [[ ! -e $view/rows/111/g && ! -e $T/limit=2/rows/113 && ! -e $T/row=2/rows/111 ]]
    same "$(cat "$T/to=2000/rows/111/f/n")" 9
    refused 'can only be read' rm "$view/rows/111/f/n"
    refused 'can only be read' send x "$view/rows/111/f/n"
    refused 'can only be read' mkdir "$view/rows/new"
}

@test "a mistake in a view is an error, never an empty result" {
    refused 'did you mean prefix?' cat "$T/prefx=1/scan.tsv"
    refused 'no family "nope"' cat "$T/columns=nope:q/scan.csv"
    refused 'no family "nope"' cat "$T/columns=nope/scan.csv"
    refused 'no family "h"' cat "$T/where=h:q=1/count"
    refused 'no comparison' cat "$T/where=f:n/count"
    refused 'not a whole number' cat "$T/limit=x/scan.tsv"
    refused 'not a time' cat "$T/from=01%2F02%2F2024/scan.tsv"
    refused 'given twice' cat "$T/limit=1/limit=2/scan.tsv"
    refused 'match=' cat "$T/match=(/scan.tsv"
    refused 'for reading' send 'r\tf:q\tv\n' "$T/prefix=r/put.tsv"
}

@test "a reader keeps its snapshot, and stalls no writer" {
    embedded_only "HBase has no snapshots"
    put_rows 300000
    cat "$T/scan.tsv" >before
    exec 7<"$T/scan.tsv"
    head -c 10 <&7 >during
    echo truncate >"$T/ctl"
    put_rows 10
    echo 'compact major' >"$T/ctl"
    cat <&7 >>during
    exec 7<&-
    cmp before during
}

@test "follow=yes goes on with the new records that the view admits" {
    embedded_only "other clients' writes cannot be followed"
    cat "$T/follow=yes/prefix=11/where=f:n>50/scan.tsv" >tsv &
    busybox cat "$T/follow=yes/start=2/limit=3/scan.csv" | cat >csv &
    eventually test -s tsv -a -s csv
    put 119 f:n 5
    put 3 f:n 99
    put 119 f:n 95
    put 119 f:n 6
    put 112 g:s beside
    put 4 g:s new
    eventually grep -q beside tsv
    same "$(cut -f1,3 tsv | xargs)" '112 100 119 95 112 beside'
    wait $!
    same "$(cat csv)" row,f:n 2,-1.5 3,99 row,f:n,g:s 4,,new
}
