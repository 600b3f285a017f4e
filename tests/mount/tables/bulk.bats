#!/usr/bin/env bats
# The rules of bulk files, and put.tsv.

load ../helpers

setup() {
    start_mount
    new_table
}

@test "records may be cut anywhere, and > adds just as >> does" {
    printf 'a\tf:q\t1\r\n\nb\tf:q\tx\\ty\\\\z\\q\t5\n' | dd bs=1 of="$T/put.tsv" status=none
    printf 'c\tf:q\t\n' >>"$T/put.tsv"
    same "$(cells)" 'a f:q 1' 'b f:q x\ty\\z\\q' 'c f:q '
    same "$(cat "$T/put.tsv")" ''
}

@test "a bad record fails the write, is named, and those before it are kept" {
    refused 'put.tsv: line 3: there is no family "x"' \
        send 'a\tf:q\t1\nb\tf:q\t2\nc\tx:q\t3\nd\tf:q\t4\n' "$T/put.tsv"
    same "$(cells)" 'a f:q 1' 'b f:q 2'
    refused 'line 1: 1 field' send 'a f:q 1\n' "$T/put.tsv"
    refused 'not a time' send 'a\tf:q\t1\tsoon\n' "$T/put.tsv"
    refused 'row key is empty' send '\tf:q\t1\n' "$T/put.tsv"
    refused 'not UTF-8' send 'a\tf:q\tcaf\xe9\n' "$T/put.tsv"
}

@test "line numbers hold across many writes" {
    { seq -f $'r%g\tf:q\tv' 100000; echo oops; } >input
    run ! cp input "$T/put.tsv"
    logged 'line 100001:'
    same "$(cat "$T/count")" 100000
}

@test "after a bad record, a descriptor is usable only if the write ended on a boundary" {
    python3 - "$T/put.tsv" <<'END'
import os, sys
def writes(*parts):
    file = os.open(sys.argv[1], os.O_WRONLY)
    def works(part):
        try:
            return os.write(file, part) == len(part)
        except OSError:
            return False
    results = [works(part) for part in parts]
    os.close(file)
    return results
assert writes(b"bad\n", b"a\tf:q\t1\n") == [False, True]
assert writes(b"bad\nb\tf:", b"q\t2\n", b"c\tf:q\t3\n") == [False, False, False]
retried = b"le\tf:q\t4\nbad\n"
assert writes(b"who", retried, retried) == [True, False, False]
END
    same "$(cells)" 'a f:q 1' 'whole f:q 4'
}

@test "bad=skip logs and counts bad records, and stores the rest" {
    send 'a\tf:q\t1\nbad\n\xff\tf:q\t2\nb\tf:q\t3\n' "$T/bad=skip/put.tsv"
    same "$(cells)" 'a f:q 1' 'b f:q 3'
    contains "$(cat "$MNT/errors")" 'line 2: 1 field'
    contains "$(cat "$MNT/errors")" 'line 3: it is not UTF-8'
    logged '2 bad records were skipped'
    same "$(metric records_refused_total)" 2
}

@test "a last record with no newline counts, unless it is visibly cut" {
    printf 'a\tf:q\t1' >"$T/put.tsv"
    same "$(cells)" 'a f:q 1'
    send 'b\tf:q\t2\t1704067200000\nc\tf:q\t3\t17040' "$T/put.tsv"
    logged 'line 2: the last line has no newline'
    send 'b\tf:q\t2\t1704067200000\nc\tf:q\t3' "$T/put.tsv"
    send 'row,q,:time\nb,2,1704067200000\nc,3,17040' "$T/put.csv"
    logged 'line 3: the last line has no newline'
    send 'row,q\nd,"cut' "$T/put.csv"
    logged 'line 2: the input ends inside quotes'
    same "$(cells)" 'a f:q 1' 'b f:q 2'
}

@test "a killed writer's last record is dropped" {
    local signal
    for signal in KILL TERM PIPE; do
        # shellcheck disable=SC2016
        run ! env --default-signal bash -c \
            'exec >"$1"; printf "$0\tf:q\twhole\ncut\tf:q\tpar"; kill -$0 $$' $signal "$T/put.tsv"
        logged 'line 2: the writer was killed'
    done
    same "$(cut -f1 "$T/scan.tsv")" KILL PIPE TERM
}

@test "concurrent writers never mix their records" {
    local writer writers=()
    for writer in a b c d; do
        seq -f "$writer%05g"$'\tf:q\t'"$writer$writer$writer" 20000 >$writer
        dd if=$writer of="$T/put.tsv" bs=1001 status=none &
        writers+=($!)
    done
    wait "${writers[@]}"
    cut -f1-3 "$T/scan.tsv" | cmp - <(cat a b c d)
}

@test "what was acknowledged survives kill -9" {
    put_rows 20000
    mkdir -p "$T/rows/x/f"
    echo cell >"$T/rows/x/f/q"
    cat "$T/scan.tsv" >before
    crash_and_remount
    cmp before "$T/scan.tsv"
}
