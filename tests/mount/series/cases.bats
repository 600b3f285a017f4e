#!/usr/bin/env bats
# Cases that other time-series databases have got wrong.

load helpers

@test "three points make two minutes" {
    lp 'cpu_usage,host=web1 value=0.72 @0' 'cpu_usage,host=web1 value=0.85 @30' \
        'cpu_usage,host=web1 value=0.66 @60'
    shows 1m/cpu_usage.csv time,host,value_count,value_mean,value_min,value_max,value_p99 \
        00:00:00,web1,2,0.785,0.72,0.85,0.85 00:01:00,web1,1,0.66,0.66,0.66,0.66
}

@test "an hour's mean is not the mean of its minutes' means" {
    lp 'm v=20 @0' 'm v=30 @'{1..6} 'm v=16 @'{60..64}
    shows 1m/agg=sum,count/m.csv time,v_sum,v_count 00:00:00,200,7 00:01:00,80,5
    shows 1h/agg=mean/m.csv time,v_mean 00:00:00,23.333333333333332
}

@test "a late point reaches every tier" {
    lp 'm v=1 @0' 'm v=3 @10' 'm v=0 @7200'
    ctl compact
    lp 'm v=8 @5'
    for tier in raw/every=1m 1m 1h; do
        shows $tier/limit=1/agg=count,mean,max/m.csv time,v_count,v_mean,v_max 00:00:00,3,4,8
    done
}

@test "an overwritten point counts once" {
    lp 'm v=123 @0'
    ctl flush
    lp 'm v=456 @0'
    shows raw/m.csv time,v 00:00:00,456
    shows 1h/agg=count,sum/m.csv time,v_count,v_sum 00:00:00,1,456
}

@test "large integers do not overflow" {
    lp 'm v=9000000000000000000i @'{0,1}
    shows 1m/agg=mean,sum/m.csv time,v_mean,v_sum 00:00:00,9000000000000000000,18000000000000000000
}

@test "extreme numbers come back exactly" {
    lp 'm f=2.964393875E-314,i=1702878157125929618i,u=18446744073709551615u @0'
    for _ in before after; do
        shows raw/m.csv time,f,i,u 00:00:00,2.964393875e-314,1702878157125929618,18446744073709551615
        remount
    done
}

@test "a tag that ends in a backslash is refused by line" {
    refused 'line 2: the value of the tag "p"' lp 'd,p=C v=1' 'd,p=C:\,h=a v=1'
    same "$(cut -d, -f2- "$DB/raw/d.csv")" p,v C,1
}

@test "rollups are whole after raw has expired" {
    awk -v start="$T0" 'BEGIN { for (i = 0; i < 7200; i++) print "m v=" i * 7919 % 1000 / 8, start + i }' >in
    cat in >"$DB/write.lp"
    view=agg=count,sum,mean,min,max,first,last,increase/m.csv
    cat "$DB"/{1m,1h}/$view >before
    echo 7d >"$DB/retention/raw"
    ctl expire
    ctl compact
    remount
    echo forever >"$DB/retention/raw"
    [[ ! -e $DB/raw/m.csv ]]
    cat "$DB"/{1m,1h}/$view | cmp - before
    refused 'is sealed' cp in "$DB/write.lp"
}
