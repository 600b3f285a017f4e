#!/usr/bin/env bats
# M.svg and M.plot.

load ../helpers

setup() {
    start_mount
    DB=$MNT/series/db
    mkdir "$DB"
}

# write_hosts HOSTS POINTS: from 2024-01-01, ten seconds apart, rising from 0 to 59 and again.
write_hosts() {
    awk -v hosts="$1" -v points="$2" 'BEGIN {
        for (i = 0; i < points; i++)
            for (h = 1; h <= hosts; h++)
                printf "cpu,arch=x%d,host=web%02d load=%d %d\n", h % 2, h, i % 60, 1704067200 + 10 * i
    }' | cat >"$DB/write.lp"
}

# texts PATH: each piece of text in an SVG, which must be well formed, and "band" for each band.
texts() {
    python3 -c 'import sys, xml.etree.ElementTree as tree
for node in tree.parse(sys.argv[1]).iter():
    if node.tag.endswith("text") or node.get("class") == "band":
        print(node.text or node.get("class", ""))' "$DB/$1" | grep .
}

@test "an SVG has a title, round values, times and a legend" {
    write_hosts 1 361
    same "$(texts raw/cpu.svg | tr '\n' '|')" "cpu|2024-01-01 00:00:00 to 2024-01-01 01:00:00 UTC|\
load|0|10|20|30|40|50|60|Jan 1|00:15|00:30|00:45|01:00|arch=x1|"
}

@test "a rollup is its mean inside a band from min to max" {
    write_hosts 2 1080
    for view in 1h auto/every=1h raw/every=1h; do
        texts $view/cpu.svg >shown
        same "$(grep -c '^band$' shown)" 2
        grep -qx 'Means, with the range from min to max' shown
        grep -qx 60 shown # the means are all 29.5
    done
}

@test "other aggregates are lines of their own" {
    write_hosts 1 360
    same "$(texts 1m/by=/agg=p50,max/cpu.svg | tail -n 2)" load_max load_p50
}

@test "twenty series are labelled by the tag that tells them apart" {
    write_hosts 20 100
    same "$(texts raw/cpu.svg | grep host)" "$(printf 'host=web%02d\n' {1..20})"
    same "$(grep -c '^host=web.. │▁.*█' "$DB/raw/cpu.plot")" 20
}

@test "any amount of data gives a bounded chart, which says what it left out" {
    write_hosts 30 20000
    (($(wc -c <"$DB/raw/cpu.svg") < 1 << 20))
    same "$(texts raw/cpu.svg | grep -c ^host=)" 24
    contains "$(texts raw/cpu.svg)" "More lines were left out"
    contains "$(cat "$DB/raw/cpu.plot")" "More lines were left out"
    (($(wc -L <"$DB/raw/cpu.plot") <= 80))
}

@test "one spike among many points is not lost, in any order" {
    write_hosts 1 20000
    echo "cpu,arch=x1,host=web01 load=1000 1704100005" >"$DB/write.lp"
    for view in raw raw/order=newest auto 1h; do
        texts $view/cpu.svg | grep -qx 1000
        grep -q '^1000 ┤ *░$' "$DB/$view/cpu.plot"
    done
}

@test "a plot puts each point at its time and value" {
    send 'm,s=up v=0 1704067200\nm,s=up v=4 1704070800\nm,s=down v=4 1704067200\nm,s=down v=0 1704070800\n' "$DB/write.lp"
    cat "$DB/raw/m.plot" >plot
    grep -Eq '^4 ┤a+ +b+$' plot
    grep -Eq '^0 ┤b+ +a+$' plot
    same "$(tail -n 1 plot)" "a s=down   b s=up"
}

@test "one point for each series makes bars" {
    send 'm,s=a v=-1 1704067200\nm,s=b v=3.14159 1704067200\nm,s=c v=0 1704067200\n' "$DB/write.lp"
    same "$(texts last/m.svg)" m "2024-01-01 00:00:00 UTC" v s=a -1 s=b 3.142 s=c 0
    grep -Eq '^s=a │(▇){15} -1$' "$DB/last/m.plot"
    grep -Eq '^s=b │ {15}(▇){46} 3.142$' "$DB/last/m.plot"
}

@test "times are in the view's zone, and units come from names" {
    send 'sent_bytes_total value=0 1704067200\nsent_bytes_total value=72e9 1704070800\n' "$DB/write.lp"
    texts raw/tz=Asia%2FKolkata/sent_bytes_total.svg >shown
    grep -qx '80 GB' shown
    grep -qx '0 B' shown
    grep -qx '06:00' shown
    grep -qx '2024-01-01 05:30:00 to 2024-01-01 06:30:00 IST' shown
    texts auto/every=1h/agg=rate/sent_bytes_total.svg | grep -qx '20.00 MB/s'
}

@test "fields of unlike units or sizes get a panel each, and like ones share" {
    cat >"$DB/write.lp" <<END
m free_bytes=0,busy_percent=0,sent=0,seen=0,lost=0 1704067200
m free_bytes=8e9,busy_percent=80,sent=40000,seen=30000,lost=4 1704070800
END
    same "$(texts raw/m.svg | grep -E '^(0|[a-z_]+|40k|4\.0|80 %|8 GB)$' | tr '\n' '|')" \
        'm|0|40k|seen|sent|lost|4.0|busy_percent|80 %|free_bytes|8 GB|'
    same "$(grep -c └ "$DB/raw/m.plot")" 4
    same "$(grep └ "$DB/raw/m.plot" | uniq | wc -l)" 1
    same "$(grep -c '▇ [1-9]' "$DB/last/m.plot")" 5
}

@test "a range with no points says so" {
    write_hosts 1 10
    same "$(texts raw/from=2025-01-01/cpu.svg)" cpu "No numbers to draw in this range."
    same "$(cat "$DB/auto/from=2025-01-01/cpu.plot")" cpu "No numbers to draw in this range."
}

@test "names stay text" {
    send 'm,t=</text><script>&\0302\0233x v=1,note="x" 1704067200\n' "$DB/write.lp"
    same "$(texts raw/m.svg | grep script)" 't=</text><script>&�x'
    grep -q '^t=</text><script>&�x │' "$DB/raw/m.plot"
}
