#!/usr/bin/env bats
# Reading: views, tiers, auto/, last/ and the formats.

load helpers

hosts() {
    lp 'm,dc=e,host=a v=1,w=10i @0' 'm,dc=e,host=b v=2 @0' 'm,dc=w,host=c v=3,s="up" @0' \
        'm,dc=e,host=a v=5,w=20i @30' 'm,dc=e,host=a v=9,w=5i @180' 'm,host=d,from=x v=4 @60'
}

# column N PATH: that column of the file's rows, between spaces.
column() {
    tail -n +2 "$DB/$2" | cut -d, -f"$1" | paste -sd' '
}

@test "tag filters" {
    hosts
    same "$(column 4 raw/host=b,c/m.csv)" 'b c'
    same "$(column 4 'dc!=e/raw/m.csv')" 'c d'
    same "$(column 4 'raw/host~=^[bcd]/dc=e,w/m.csv')" 'b c'
    same "$(column 4 raw/dc=/m.csv)" d
    same "$(column 4 raw/tag.from=x/m.csv)" d
    shows raw/host=nobody/fields=v/m.csv time,dc,from,host,v
}

@test "an unknown name is an error, never an empty result" {
    hosts
    lp 'other,rack=1 v=1 @0'
    refused 'did you mean limit' cat "$DB/raw/limt=1/m.csv"
    refused 'did you mean host' cat "$DB/raw/hots=a/m.csv"
    refused '"m" has no tag "rack"' cat "$DB/raw/rack=1/m.csv"
    refused '"m" has no tag "x"' cat "$DB/1m/by=x/m.csv"
    refused '"m" has no field "x"' cat "$DB/raw/fields=x/m.csv"
    refused '"m" has no field "x"' cat "$DB/raw/where=x>1/m.csv"
    refused 'is no aggregate' cat "$DB/raw/agg=p999/m.csv"
    refused 'holds strings' cat "$DB/raw/agg=mean/fields=s/m.csv"
    refused 'whole buckets of 1h' cat "$DB/1h/every=90m/m.csv"
    same "$(ls "$DB/raw/host=a")" m.csv
}

@test "ranges, orders and limits" {
    hosts
    same "$(column 5 "raw/fields=v/from=$((T0 + 30))/to=2024-01-01T00:03/m.csv")" '5 4'
    same "$(column 5 raw/fields=v/order=series/m.csv)" '4 1 5 9 2 3'
    same "$(column 5 raw/fields=v/order=newest/limit=5/m.csv)" '9 4 5 1 2'
    shows "1m/by=/fields=v/agg=sum/from=$((T0 + 1))/to=$((T0 + 181))/m.csv" time,v_sum 00:01:00,4 00:03:00,9
}

@test "where tests points or results" {
    hosts
    shows 'raw/where=w>=10/where=v!=1/fields=v/m.csv' time,dc,from,host,v 00:00:30,e,,a,5
    same "$(column 4 'raw/where=s~^u/m.csv')" c
    shows '1m/by=host/fields=v/agg=mean/where=v_max>4/m.csv' time,host,v_mean 00:00:00,a,3 00:03:00,a,9
    shows 'auto/every=1h/by=/fields=v/agg=count/where=v>2/m.csv' time,v_count 00:00:00,4
    refused 'tests raw points' cat "$DB/1m/where=v>2/m.csv"
}

@test "every aggregate" {
    hosts
    shows raw/host=a/by=/fields=w/agg=count,sum,mean,min,max,first,last,stddev,increase,rate,p50/m.csv \
        time,w_count,w_sum,w_mean,w_min,w_max,w_first,w_last,w_stddev,w_increase,w_rate,w_p50 \
        00:00:00,3,35,11.666666666666666,5,20,10,5,7.637626158259733,15,0.08333333333333333,10
    shows 1h/by=dc/fields=s/m.csv time,dc,s_count 00:00:00,w,1
}

@test "increase and rate start from the bucket before, and are summed over series" {
    lp 'c,h=a v=100i @0' 'c,h=a v=130i @30' 'c,h=a v=160i @60' 'c,h=a v=30i @90' 'c,h=b v=5000i @30' 'c,h=b v=5120i @90'
    shows 1m/by=/agg=increase,rate/c.csv time,v_increase,v_rate 00:00:00,30,1 00:01:00,180,3
    shows "1m/by=/agg=increase/from=$((T0 + 60))/c.csv" time,v_increase 00:01:00,180
}

@test "fills" {
    hosts
    local view=1m/host=a/by=/fields=v/agg=max
    same "$(column 2 $view/fill=none/m.csv)" '5 9'
    same "$(column 2 $view/fill=null/m.csv)" '5   9'
    same "$(column 2 $view/fill=-1.5/m.csv)" '5 -1.5 -1.5 9'
    same "$(column 2 "$view/fill=previous/from=$((T0 + 60))/to=$((T0 + 300))/m.csv")" '5 5 9 9'
    same "$(column 2 "$view/fill=linear/every=2m/from=$((T0 - 120))/m.csv")" ' 5 9'
    same "$(column 2 $view/fill=linear/m.csv)" '5 6.333333333333333 7.666666666666667 9'
}

@test "days, weeks and months follow the zone" {
    awk 'BEGIN { for (t = 1711753200; t < 1712008800; t += 1800) print "m v=1", t }' >"$DB/write.lp"
    local paris=tz=Europe%2FParis/agg=count
    shows 1h/$paris/every=1d/m.csv time,v_count 2024-03-29T23:00:00Z,48 2024-03-30T23:00:00Z,46 2024-03-31T22:00:00Z,48
    shows auto/$paris/every=1w/m.csv time,v_count 2024-03-24T23:00:00Z,94 2024-03-31T22:00:00Z,48
    shows raw/$paris/every=1mo/m.csv time,v_count 2024-02-29T23:00:00Z,94 2024-03-31T22:00:00Z,48
    refused 'whole buckets of 1h' cat "$DB/1h/tz=Asia%2FKolkata/every=1d/m.csv"
    contains "$(<"$DB/auto/tz=Asia%2FKolkata/every=1d/m.explain")" $'tiers\t1m\n'
}

@test "auto/ picks the tier, and has the columns of raw/" {
    local hour=$((EPOCHSECONDS / 3600 * 3600 - 3600))
    lp "m v=1i,s=\"a\" $hour" "m v=2i,s=\"b\" $((hour + 1))" "m v=6i $((hour + 60))"
    shows auto/from=-3h/epoch=s/m.csv time,s,v "$hour,a,1" "$((hour + 1)),b,2" "$((hour + 60)),,6"
    shows auto/from=-30d/epoch=s/m.csv time,s,v "$hour,b,1.5" "$((hour + 60)),,6"
    shows auto/from=-1y/epoch=s/m.csv time,s,v "$hour,b,3"
    shows 'auto/from=-3h/epoch=s/fields=v/where=v_max>1/m.csv' time,v "$((hour + 1)),2" "$((hour + 60)),6"
    shows auto/from=-1y/epoch=s/agg=max/m.csv time,v_max "$hour,6"
    contains "$(<"$DB/auto/every=2h/m.explain")" $'tiers\t1h\n'
    contains "$(<"$DB/auto/every=5m/m.explain")" $'tiers\t1m\n'
    shows "auto/every=1h/from=$((hour + 1))/epoch=s/agg=sum/m.csv" time,v_sum "$hour,8"
}

@test "last/ has each field's newest value, and finds silent series" {
    hosts
    lp 'm,dc=w,host=c v=7 @90000' 'm,dc=e,host=b v=8'
    ctl flush
    shows last/to=-5m/m.csv time,dc,from,host,s,v,w 00:01:00,,x,d,,4, 00:03:00,e,,a,,9,5 2024-01-02T01:00:00Z,w,,c,up,7,
    same "$(column 4 'last/where=v>7/m.csv')" 'a b'
    ctl delete m host=a from=$((T0 + 100))
    shows last/host=a/m.prom 'm_v{dc="e",host="a"} 5 1704067230000' 'm_w{dc="e",host="a"} 20 1704067230000'
    [[ ! -e $DB/raw/m.prom ]]
}

@test "JSON Lines" {
    lp 'm,t=a\ "b" b=true,f=0.5,i=1i,s="x\ny" @0' 'm f=2 @1'
    shows raw/m.jsonl '{"time":"2024-01-01T00:00:00Z","t":"a \"b\"","b":true,"f":0.5,"i":1,"s":"x\ny"}' \
        '{"time":"2024-01-01T00:00:01Z","f":2}'
    same "$(jq -c '[.time, .f_max]' "$DB/1h/by=/epoch=ms/m.jsonl")" "[${T0}000,2]"
}

has_lines() {
    (($(wc -l <"$2") == $1))
}

@test "follow=yes goes on to new points, buckets and last values" {
    embedded_only 'following needs every write to come through this mount'
    lp 'm,h=a v=1 @0'
    cat "$DB/raw/follow=yes/h=a/epoch=s/m.csv" >points &
    cat "$DB/1m/follow=yes/agg=sum/by=/epoch=s/m.csv" >buckets &
    cat "$DB/last/follow=yes/h=a/precision=s/m.lp" >last &
    eventually has_lines 2 points
    eventually has_lines 1 buckets
    eventually has_lines 1 last
    lp 'm,h=a v=2 @30' 'm,h=b v=4 @30'
    eventually has_lines 3 points
    eventually has_lines 2 last
    lp 'm,h=a w=3 @60'
    eventually has_lines 5 points
    eventually has_lines 3 buckets
    eventually has_lines 3 last
    same "$(<points)" time,h,v "$T0,a,1" "$((T0 + 30)),a,2" time,h,v,w "$((T0 + 60)),a,,3"
    same "$(<buckets)" time,v_sum time,v_sum,w_sum "$T0,7,"
    same "$(tail -n 1 last)" "m,h=a v=2,w=3 $((T0 + 60))000000000"
}

@test "a result too large for memory is whole, in order, and within its size" {
    embedded_only "it makes so many small writes that the round trips take a minute"
    remount -o memory=16M
    awk 'BEGIN { for (t = 1; t <= 150; t++) for (h = 1000; h < 3000; h++) print "m,h=" h " s=\"x" t "\",v=" t * h "i", t }' >in
    shuf --random-source=in in >"$DB/write.lp"
    (($(stat -c %s "$DB/raw/m.lp") >= $(stat -c %s in)))
    cmp in - <"$DB/raw/m.lp"
    sort -s -k1,1 in | cmp - <(cat "$DB/raw/order=series/m.lp")
}
