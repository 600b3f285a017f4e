#!/usr/bin/env bats
# write.lp and write.prom.
# shellcheck disable=SC1003 # backslashes are the subject

load helpers

@test "five types and every escape come back" {
    local line='a\ b\,c,k\=1=v\,\ \=,z=C:\dir b=true,f=-1.5,i=-7i,s\ 1="say \"hi\"\\
again",u=7u 1704067200000000001'
    send "${line//\\/\\\\}\n" "$DB/write.lp"
    shows 'raw/a b,c.lp' "$line"
    shows 'raw/a b,c.csv' 'time,k=1,z,b,f,i,s 1,u' '00:00:00.000000001,"v, =",C:\dir,true,-1.5,-7,"say ""hi""\' 'again",7'
    shows 'schema/a b,c.tsv' $'tag\tk=1\t1' $'tag\tz\t1' $'field\tb\tboolean' $'field\tf\tfloat' \
        $'field\ti\tinteger' $'field\ts 1\tstring' $'field\tu\tunsigned' $'series\ta b,c\t1'
}

@test "fields merge, and the order of tags does not matter" {
    lp 'm,a=1,b=2 x=1,y=1 @0' 'm,b=2,a=1 y=2,z=3 @0' 'm,b=2 x=4 @0'
    shows raw/m.csv time,a,b,x,y,z 00:00:00,,2,4,, 00:00:00,1,2,1,2,3
    logged '1 record overwrote earlier ones of the same import'
}

@test "a bad record leaves nothing, and those before it stay" {
    refused 'line 2: the field "v" of "m" is of type float' lp 'm v=1 @0' 'm,new=tag w=1,v=2i @1' 'm v=3 @2'
    refused 'line 1: the field "v" of "n"' lp 'n v=1,v="twice" @0'
    shows raw/m.csv time,v 00:00:00,1
    same "$(ls "$DB/schema")" m.tsv
}

@test "bad=skip keeps the rest, even after an open quote" {
    send 'm v=1 1\nm v=x 2\nm s="open 3\nm s="ok" 4\nm v=5i,s="a\nm v=666 6\n" 5\nm v=7 7\n' "$DB/bad=skip/write.lp"
    shows raw/epoch=ns/m.csv time,s,v 1,,1 4,ok, 7,,7
    logged '3 bad records were skipped'
}

@test "a file gives the same however it is cut or saved" {
    printf '\xef\xbb\xbf# comment\r\n\r\nm,t=é s="a\nb",v=1 5\r\n  m,t=é  v=2  6  \r\nm,t=é v=3 7' >in
    dd if=in of="$DB/write.lp" bs=1 status=none
    shows raw/m.lp 'm,t=é s="a' 'b",v=1 5' 'm,t=é v=2 6' 'm,t=é v=3 7'
}

@test "a last line that looks cut is not stored" {
    send "m v=1 $T0\nm v=2 17040" "$DB/write.lp"
    logged 'looks cut'
    send "m v=1 $T0\nm v=2" "$DB/write.lp"
    shows raw/m.csv time,v 00:00:00,1
}

@test "the first time tells the unit, unless precision= does" {
    for zeroes in '' 000 000000 000000000; do
        echo "m,z=z$zeroes v=1 $T0$zeroes" >"$DB/write.lp"
    done
    same "$(cut -d, -f1 "$DB/raw/m.csv" | uniq -c | xargs)" '1 time 4 2024-01-01T00:00:00Z'
    echo 'n v=1 86400' >"$DB/precision=s/write.lp"
    shows raw/n.csv time,v 1970-01-02T00:00:00Z,1
    refused 'read as seconds' send "n v=1 $T0\nn v=1 ${T0}000000000\n" "$DB/write.lp"
}

@test "lines with no time share one, but do not overwrite" {
    send 'm,h=a v=1\nm,h=b v=2\nm,h=a w=3\nm,h=a v=4\nm,h=a v=5\n' "$DB/write.lp"
    time=$(sed -n '2s/,.*//p' "$DB/raw/epoch=ns/m.csv")
    shows raw/epoch=ns/m.csv time,h,v,w "$time,a,1,3" "$time,b,2," "$((time + 1)),a,4," "$((time + 2)),a,5,"
    ((${time::10} >= EPOCHSECONDS - 600 && ${time::10} <= EPOCHSECONDS))
    seq 50000 | sed 's/^/n v=/' >"$DB/write.lp"
    shows raw/agg=count,last/from=0/n.csv time,v_count,v_last 1970-01-01T00:00:00Z,50000,50000
}

@test "a view adds tags and picks measurements" {
    send 'cpu v=1 1\nmem v=2 1\ncpu,dc=own v=3 1\n' "$DB/tag.dc=a%2Fb/match=^c/write.lp"
    send 'cpu v=4 1\n' "$DB/write.lp"
    shows raw/cpu.lp 'cpu v=4 1' 'cpu,dc=a/b v=1 1' 'cpu,dc=own v=3 1'
    [[ ! -e $DB/raw/mem.csv ]]
    refused 'to add a tag, write tag.NAME=VALUE' send 'cpu v=1\n' "$DB/dc=x/write.lp"
}

@test "max_series names the tag with the most values" {
    same "$(<"$DB/max_series")" 1000000
    echo 3 >"$DB/max_series"
    refused 'the tag "id" of "m" has the most values (3)' lp 'm,dc=x,id='{1..4}' v=1 @0'
    send 'm,dc=x,id=5 v=1\nm,dc=x,id=1 v=2\n' "$DB/bad=skip/write.lp"
    logged '1 bad record was skipped'
    ctl delete m id=2
    lp 'm,dc=x,id=4 v=1 @0'
    same "$(cut -d, -f3 "$DB/last/order=series/m.csv" | xargs)" 'id 1 3 4'
}

@test "series are refused past their part of memory=, and not loaded past all of it" {
    awk 'BEGIN { for (i = 0; i < 12000; i++) printf "m,dc=x,id=%01000d v=1 1\n", i }' >in
    remount -o memory=8M
    refused 'past 6M, its part of memory=; the tag "id" of "m"' cp in "$DB/write.lp"
    head -n 1 in >"$DB/write.lp"
    remount -o memory=8M
    (($(wc -l <"$DB/last/m.csv") > 4000))
    ctl delete m 'id~=[0-4]$'
    tail -n 2000 in >"$DB/write.lp"

    remount -o memory=32M
    cp in "$DB/write.lp"
    remount -o memory=8M
    refused 'do not fit in memory= (8M)' ls "$DB"
    same "$(ls "$MNT/series")" d
    remount -o memory=32M
    same "$(wc -l <"$DB/last/m.csv")" 12001
}

@test "a line may have 4 MiB and no more" {
    { printf 'm s="'; head -c $((4194304 - 8)) /dev/zero | tr '\0' x; printf '" 1\n'; } >in
    cat in >"$DB/write.lp"
    remount
    cmp in - <"$DB/raw/m.lp"
    sed -i s/x/xx/ in
    refused 'limit of 4 MiB' cp in "$DB/write.lp"
    [[ ${CELLFS_SANITIZED-} ]] || (($(peak_memory) < 200))
}

@test "writers at once, then kill -9" {
    local writers=()
    for writer in 1 2 3 4; do
        awk -v w=$writer 'BEGIN { for (i = 1; i <= 20000; i++) print "m,w=" w " v=" i "i", i }' >"$DB/write.lp" &
        writers+=($!)
    done
    wait "${writers[@]}"
    crash_and_remount
    same "$(cut -d, -f2- "$DB/1h/agg=count,sum/m.csv")" w,v_count,v_sum {1..4},20000,200010000
}

@test "Prometheus text" {
    cat >"$DB/write.prom" <<'END'
# HELP up Whether it is.
# TYPE up gauge
up{job="a \"b\"\\\n",empty="",value="x",time="y",} 1 1704067200000
up { job = "c}" } NaN 1704067200000
up{job="c}"} +Inf 1704067201000 # {trace="1"} 5
up{job="c}"} 2.5e0 1704067202000
{"dotted.name",a="b"} 3 1704067200000
END
    shows raw/up.csv time,job,tag.time,tag.value,value '00:00:00,"a ""b""\' '",y,x,1' \
        '00:00:00,c},,,NaN' '00:00:01,c},,,+Inf' '00:00:02,c},,,2.5'
    shows 1m/job=c%7D/by=/agg=count,mean/up.csv time,value_count,value_mean 00:00:00,1,2.5
    shows last/up.prom 'up{job="a \"b\"\\\n",time="y",value="x"} 1 1704067200000' 'up{job="c}"} 2.5 1704067202000'
    shows raw/dotted.name.csv time,a,value 00:00:00,b,3
    refused 'line 1: expected a label' send 'up{job=c} 1\n' "$DB/write.prom"
    refused 'line protocol cannot write' cat "$DB/raw/up.lp"
}

@test "a scrape that takes many writes has one time" {
    awk 'BEGIN { for (i = 0; i < 20000; i++) print "m{i=\"" i "\"} 1" }' >scrape
    dd if=scrape of="$DB/write.prom" bs=64k status=none
    same "$(cut -d, -f1 "$DB/raw/m.csv" | uniq | wc -l)" 2
}

@test "a million series stay within the memory budget" {
    embedded_only 'it measures the daemon'
    [[ -z ${CELLFS_SANITIZED-} ]] || skip 'sanitizers take memory of their own'
    awk 'BEGIN { for (t = 1; t <= 2; t++) for (i = 0; i < 1000000; i++) print "m,host=web-" i ",rack=" i % 1000 ",dc=" i % 7 " v=" t, t }' |
        dd of="$DB/write.lp" bs=1M iflag=fullblock status=none
    same "$(wc -l <"$DB/raw/m.csv") $(wc -l <"$DB/last/m.csv")" '2000001 1000001'
    shows 1h/by=/agg=count,p99/m.csv time,v_count,v_p99 1970-01-01T00:00:00Z,2000000,2
    refused 'max_series' lp 'm,host=one-more v=1'
    (($(peak_memory) <= 640))
}

@test "so do four queries at once of a million series with ten tags" {
    [[ ${CELLFS_TEST_SCALE-} ]] || skip "set CELLFS_TEST_SCALE=1"
    awk 'BEGIN { for (t = 1; t <= 2; t++) for (i = 0; i < 1000000; i++) {
        printf "m,host=web-%d", i
        for (tag = 1; tag < 10; tag++) printf ",tag%d=value-%d", tag, i % (7 * tag)
        print " v=" t ",w=" i, t } }' | dd of="$DB/write.lp" bs=1M iflag=fullblock status=none
    same "$(printf '%s\n' "$DB"/{raw,1m,1h,last}/m.csv | xargs -P 4 -n 1 grep -c '' | sort | xargs)" \
        '1000001 1000001 1000001 2000001'
    (($(peak_memory) <= 640))
}
