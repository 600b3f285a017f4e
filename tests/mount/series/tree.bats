#!/usr/bin/env bats
# Databases, tiers, settings and removal.

load helpers

two_hosts() {
    lp 'm,h=a v=1,w=1 @0' 'm,h=b v=2 @0' 'm,h=a v=3,w=3 @3600' 'm,h=b v=4 @3600'
}

# sums TIER: each host's sum of v.
sums() {
    tail -n +2 "$DB/$1/every=all/agg=sum/fields=v/m.csv" | cut -d, -f2- | paste -sd' '
}

@test "a new database" {
    same "$(cd "$DB" && find . -mindepth 1 | LC_ALL=C sort | xargs)" \
        './1h ./1m ./auto ./ctl ./last ./max_series ./raw ./retention ./retention/1h ./retention/1m ./retention/raw ./schema ./write.lp ./write.prom'
    same "$(cat "$DB"/retention/* "$DB"/write.*)" forever forever forever
    cp "$DB/ctl" commands
    cat commands >"$DB/ctl"
    rmdir "$DB"
    [[ ! -e $DB ]]
}

@test "any measurement has a name that works" {
    lp 'a/b v=1 @0' 'k=v v=2 @0' "$(printf 'x%.0s' {1..300}) v=3 @0" '100% v=4 @0' '.. v=5 @0'
    same "$(find "$DB/raw" -type f -exec tail -qn 1 {} + | cut -d, -f2 | sort | xargs)" '1 2 3 4 5'
    shows raw/a%2Fb.csv time,v 00:00:00,1
    rm -r "$DB"
}

@test "mkdir adds a tier, and drop tier removes it" {
    two_hosts
    mkdir "$DB/90m"
    refused 'the tier 1h has those buckets' mkdir "$DB/60m"
    refused 'such as 5m' mkdir "$DB/notes"
    remount
    same "$(cut -d, -f2- "$DB/90m/agg=sum/fields=v/m.csv")" h,v_sum a,4 b,6
    refused 'drop tier 90m' rmdir "$DB/90m"
    ctl drop tier 90m
    [[ ! -e $DB/90m && ! -e $DB/retention/90m ]]
    refused 'raw cannot be dropped' ctl drop tier raw
}

@test "retention hides at once, and refuses what no tier would show" {
    refused 'is not a duration' send '7\n' "$DB/retention/raw"
    lp "m v=1 $((EPOCHSECONDS - 10 * 86400))" "m v=2 $EPOCHSECONDS"
    echo 7d >"$DB/retention/raw"
    echo 2w >"$DB/retention/1m"
    echo 1y >"$DB/retention/1h"
    crash_and_remount
    same "$(cat "$DB"/retention/{raw,1m,1h})" 7d 14d 1y
    same "$(wc -l <"$DB/raw/m.csv") $(wc -l <"$DB/1m/m.csv")" '2 3'
    refused 'older than the retention of every tier' lp "m v=1 $((EPOCHSECONDS - 400 * 86400))"
    echo forever >"$DB/retention/raw"
    same "$(wc -l <"$DB/raw/m.csv")" 3
}

@test "expire frees the disk" {
    embedded_only 'it measures the store'
    awk -v start="$T0" 'BEGIN { for (i = 0; i < 400000; i++) print "m v=" rand(), start + i }' >"$DB/write.lp"
    ctl compact
    before=$(du -cb "$STORE"/*.sst | tail -n 1 | cut -f1)
    echo 1d | tee "$DB"/retention/{raw,1m} >/dev/null
    ctl expire
    (($(du -cb "$STORE"/*.sst | tail -n 1 | cut -f1) < before / 5))
    same "$(cut -d, -f2 "$DB/auto/every=all/agg=count/m.csv")" v_count 400000
}

@test "rm removes what one tier's file shows, and seals that" {
    two_hosts
    rm "$DB/1m/h=a/to=$((T0 + 3600))/m.csv"
    same "$(sums raw) $(sums 1m) $(sums 1h)" 'a,4 b,6 a,3 b,6 a,4 b,6'
    refused 'is sealed' lp 'm,h=a v=9 @1800'
    lp 'm,h=b v=10 @1800'
    rm "$DB/raw/m.csv"
    [[ ! -e $DB/raw/m.csv ]]
    same "$(sums 1m) $(sums 1h) $(sums auto)" 'a,3 b,16 a,4 b,16 a,4 b,16'
    refused 'by their tags, from= and to=' rm "$DB/1h/where=v_max>1/m.csv"
    rm "$DB"/{auto/m.csv,last/m.csv,schema/m.tsv,1h/m.lp,write.lp,retention/raw}
    same "$(sums 1h)" 'a,4 b,16'
    rm "$DB"/{1m,1h}/m.csv
    same "$(ls "$DB/schema")" ''
    two_hosts
    same "$(sums 1h)" 'a,4 b,6'
}

@test "delete and drop remove from every tier, and seal nothing" {
    two_hosts
    ctl delete m h=a to=$((T0 + 1))
    same "$(sums raw) $(sums 1h)" 'a,3 b,6 a,3 b,6'
    ctl delete m fields=v h=a
    ctl delete m h=b
    crash_and_remount
    shows raw/m.csv time,h,v,w 01:00:00,a,,3
    shows schema/m.tsv $'tag\th\t1' $'field\tv\tfloat' $'field\tw\tfloat' $'series\tm\t1'
    refused 'no measurement has this tag' ctl delete m rack=a
    refused 'there is no measurement "n"' ctl drop n
    ctl drop m
    lp 'm v="another type" @0'
    shows raw/m.csv time,v '00:00:00,another type'
}

@test "rm -r and drop remove a database, and rmdir does not" {
    two_hosts
    mkdir "$DB/5m"
    refused 'use rm -r' rmdir "$DB"
    cp -r "$DB" copy
    cmp copy/raw/m.csv "$DB/raw/m.csv"
    rm -r "$DB"
    mkdir "$DB"
    two_hosts
    ctl drop
    same "$(ls "$MNT/series")" ''
    mkdir "$DB"
    same "$(ls "$DB/raw")" ''
}

@test "a read-only mount reads what was only in the journal" {
    two_hosts
    crash_and_remount -o ro
    same "$(sums 1h)" 'a,4 b,6'
    run ! lp 'm v=1'
}

@test "the manual's commands work" {
    rmdir "$DB"
    check_page docs/series.md
}

@test "the manual's table of statements works" {
    lp 'cpu,dc=east,host=web'{1,2}' load=0.9,requests=1i'
    local commands
    # shellcheck disable=SC2016 # the backticks are Markdown's
    commands=$(sed -n '/^### From InfluxQL/,/^## /s/.*| `\(.*\)` |$/\1/p' "$ROOT/docs/series.md" | tail -n +2)
    (($(wc -l <<<"$commands") > 10))
    (cd "$DB" && bash -e <<<"$commands")
    same "$(ls "$DB/schema")" ''
}
