#!/usr/bin/env bats
# Data that is sparse, in its fields or in time, and takes paths of its own through a query.

load helpers

@test "a measurement with hundreds of fields, and a few in each point, reads back" {
    remount -o memory=8M
    awk -v start="$T0" 'BEGIN {
        for (i = 0; i < 30000; i++) {
            printf "m,h=%02d a%03d=%di", i % 50, i * 7 % 200, i
            for (f = 0; i % 1000 == 0 && f < 100; f++) printf ",b%03d=%d", f, f
            printf ",s%03d=\"text %d\" %d000000000\n", i % 97, i, start + i
        } }' >in
    cp in "$DB/write.lp"
    cmp in "$DB/raw/m.lp"
    tac in | cmp - "$DB/raw/order=newest/m.lp"
    tac in | head -n 3 | cmp - "$DB/raw/order=newest/limit=3/m.lp"
    sed 's/_last=/=/g' "$DB/raw/every=1s/agg=last/m.lp" | cmp - in
    same "$(sed -n 2p "$DB/raw/epoch=s/m.jsonl")" "{\"time\":$((T0 + 1)),\"h\":\"01\",\"a007\":1,\"s001\":\"text 1\"}"
    same "$(wc -l <"$DB/raw/fields=a007/m.lp")" 150
}

@test "many series with a point now and then, over years, are read, deleted and expired" {
    embedded_only "each seek is a round trip"
    awk -v start="$T0" -v count=20000 'BEGIN {
        for (i = 0; i < count; i++)
            printf "m,h=%03d v=%d %d000000000\n", rand() * 300, i, start - 5000 * (count - i) }' >in
    cp in "$DB/write.lp"
    ctl flush
    cmp in "$DB/raw/m.lp"
    tac in | cmp - "$DB/raw/order=newest/m.lp"
    ctl delete m 'h~=[158]$'
    grep -v 'h=..[158]' in >left
    cmp left "$DB/raw/m.lp"
    echo 1d >"$DB/retention/raw"
    ctl expire
    cmp <(cut -d' ' -f1,2 left) <(sed 's/_max//; s/ [0-9]*$//' "$DB/1h/agg=max/m.lp")
}
