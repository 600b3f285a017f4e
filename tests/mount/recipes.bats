#!/usr/bin/env bats
# docs/recipes.md, with the real tools.

load helpers
load servers

# recipe HEADING: prints that section, after the page's opening; a server's address is the test's.
recipe() {
    awk -v heading="## $1" '/^## / { outside = $0 != heading } !outside' "$ROOT/docs/recipes.md" |
        sed "s/localhost:9100/${ADDRESS-}/"
}

follow() {
    grep -qxF "## $1" "$ROOT/docs/recipes.md"
    recipe "$1" >recipe.md
    check_page "$(realpath --relative-to="$ROOT" recipe.md)"
}

# The install tests run its crontab line, under cron.
@test "curl scrapes node_exporter" {
    start_node_exporter
    follow "Scrape node_exporter from cron"
    [[ ! -e $MNT/series/hosts/raw/go_goroutines.csv ]]
}

@test "alerts" {
    follow "Raise an alert"
}

@test "a weekly report" {
    follow "Make a weekly report"
    grep -q room=loft week.svg
}

@test "a collector holds bad=skip/write.lp open as another user" {
    ((EUID == 0)) || skip "only root can be another user"
    remount -o allow_other,gid=65534
    mkdir "$MNT/series/hosts"
    path=$(recipe "A collector that runs as another user" | grep -o 'series/hosts[^"]*')
    mkfifo batches
    # It opens the file as Telegraf does, and writes each batch as it comes.
    (cd "$MNT" && exec setpriv --reuid 65534 --regid 65534 --clear-groups /usr/bin/python3 -c '
import os, sys
file = os.open(sys.argv[1], os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o644)
while batch := os.read(0, 4096):
    assert os.write(file, batch) == len(batch)' "$path") <batches 3>&- &
    collector=$!
    exec 4>batches

    printf 'mem used=1i 1704067200\nmem used=\nmem used=2i 1704067210\n' >&4
    eventually grep -q ',2$' "$MNT/series/hosts/raw/mem.csv"
    logged "line 2"
    echo 'mem used=3i 1704067220' >&4
    exec 4>&-
    wait $collector
    same "$(cut -d, -f2 "$MNT/series/hosts/raw/mem.csv")" used 1 2 3
}

@test "Telegraf writes to the mount" {
    command -v telegraf || skip "Debian has no package of Telegraf"
    mkdir "$MNT/series/hosts"
    recipe "A collector that runs as another user" |
        sed -n "/^\[\[outputs/,/data_format/ { s|/srv/cellfs/metrics|$MNT|; p }" >telegraf.conf
    echo '[[inputs.mem]]' >>telegraf.conf
    telegraf --config telegraf.conf --once
    same "$(wc -l <"$MNT/series/hosts/raw/fields=total/mem.csv")" 2
    same "$(cat "$MNT/errors")" ""
}

@test "an export from InfluxDB comes in whole" {
    command -v influx_inspect || skip "Debian has no package of influx_inspect"
    start_influxdb
    curl -fsS -o /dev/null "$ADDRESS/query" -d 'q=CREATE DATABASE sensors'
    curl -fsS "$ADDRESS/write?db=sensors&precision=s" \
        -d 'door,name=front battery=87i,open=true,state="ajar, a little" 1704067200'
    follow "Move in from InfluxDB"
}

@test "sqlite3" {
    follow "SQL with sqlite3"
}

@test "jq" {
    follow jq
}

@test "gnuplot" {
    follow gnuplot
}

@test "pandas" {
    follow pandas
}

@test "stats passes promtool, with tables and series in use" {
    new_table
    put_rows 100
    follow "Watch cellfs itself"
}
