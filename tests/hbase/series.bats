# One database, through two mounts.
load helpers

setup() {
    start_mount
    second_mount
    mkdir "$MNT/series/db"
    D=$MNT/series/db
    E=$OTHER/series/db
}

# values FILE: the last column of a CSV, on one line.
values() {
    tail -n +2 "$1" | awk -F, '{ print $NF }' | paste -sd' '
}

has_values() {
    [[ $(values "$1") == "$2" ]]
}

@test "a reader sees points, series, tiers, settings and deletes within a second" {
    echo 'cpu,host=a v=1 1704067200' >"$D/write.lp"
    sleep 1
    same "$(values "$E/raw/cpu.csv")" 1
    echo 'cpu,host=a v=3 1704067230' >"$D/write.lp"
    sleep 1
    same "$(values "$E/1m/agg=mean/cpu.csv")" 2
    echo flush >"$D/ctl"
    echo 'mem,host=b v=5 1704067200' >"$D/write.lp"
    mkdir "$D/5m"
    echo 50y >"$D/retention/1h"
    echo 'delete cpu to=1704067210' >"$D/ctl"
    sleep 1
    same "$(ls "$E/5m" && cat "$E/retention/1h")" cpu.csv mem.csv 50y
    same "$(values "$E/raw/cpu.csv")" 3
    same "$(ls "$MNT/tables")" ''
}

@test "a second writer is refused by name, until the first lets go" {
    echo 'cpu v=1 1704067200' >"$D/write.lp"
    run ! send 'cpu v=2 1704067201\n' "$E/write.lp"
    contains "$(cat "$OTHER/errors")" "$HOSTNAME:$DAEMON"
    run ! send '7d\n' "$E/retention/raw"
    run ! send 'drop\n' "$E/ctl"
    cellfs unmount "$MNT"
    echo 'cpu v=3 1704067202' >"$E/write.lp"
    start_mount -o ro
    same "$(values "$D/raw/cpu.csv")" '1 3'
}

@test "acknowledged points outlive their mount" {
    echo 'cpu v=1 1704067200' >"$D/write.lp"
    kill -9 "$DAEMON"
    eventually send 'cpu v=2 1704067201\n' "$E/write.lp"
    start_mount
    same "$(values "$D/raw/cpu.csv")" '1 2'
}

@test "a reader keeps its snapshot while the writer rewrites every chunk" {
    awk 'BEGIN { for (t = 0; t < 1500; t++) for (h = 0; h < 200; h++)
                     printf "cpu,host=h%d v=%d %d\n", h, t, 1704067200 + t }' | cat >"$D/write.lp"
    echo flush >"$D/ctl"
    sleep 1
    exec {reader}<"$E/raw/order=series/cpu.csv"
    echo 'delete cpu from=1704067300' >"$D/ctl"
    echo compact >"$D/ctl"
    count=$(wc -l <&"$reader")
    exec {reader}<&-
    same "$count" 300001
    sleep 1
    same "$(wc -l <"$E/raw/cpu.csv")" 20001
}

@test "a database that one drops and makes again is new to the other" {
    echo 'cpu v=1 1704067200' >"$D/write.lp"
    eventually has_values "$E/raw/cpu.csv" 1
    echo drop >"$D/ctl"
    mkdir "$D"
    echo 'mem v=2 1704067200' >"$D/write.lp"
    sleep 1
    same "$(ls "$E/raw")" mem.csv
    echo drop >"$D/ctl"
    sleep 1
    [[ ! -e $E ]]
}
