#!/usr/bin/env bats
# Against real programs, started on loopback, and real files.

load helpers

here=$BATS_TEST_DIRNAME

@test "InfluxDB gives the same points, aggregates and fills" {
    start_influxdb
    "$here/against_influxdb" "http://$ADDRESS" "$DB"
}

@test "node_exporter's counters give right rates" {
    start_node_exporter
    for scrape in 1 2 3; do
        curl -fs "$ADDRESS/metrics" | tee scrape$scrape >"$DB/write.prom"
        sleep 0.3
    done
    same "$(<"$MNT/errors")" ''

    # What the scrapes themselves say, over the time between the first and the last.
    local name=node_cpu_seconds_total times gained
    mapfile -t times < <(tail -n +2 "$DB/raw/epoch=us/$name.csv" | cut -d, -f1 | uniq)
    same ${#times[@]} 3
    gained=$(awk -v name="^$name" '$1 ~ name { sum += FILENAME == "scrape3" ? $2 : -$2 } END { print sum }' scrape1 scrape3)
    tail -n 1 "$DB/1m/every=all/by=/agg=rate/$name.csv" |
        awk -F, -v gained="$gained" -v micros=$((times[2] - times[0])) \
            '{ print; exit !(gained > 0 && ($2 * micros / 1e6 / gained - 1) ^ 2 < 1e-8) }'
    same "$(tail -n 1 "$DB/raw/code=200/agg=increase/promhttp_metric_handler_requests_total.csv" | cut -d, -f3)" 2
}

@test "the line-protocol conformance cases" {
    [[ -f ${CELLFS_TEST_DATA-}/conformance-decode.jsonl ]] || skip "CELLFS_TEST_DATA has no conformance-decode.jsonl"
    "$here/conformance" "$CELLFS_TEST_DATA/conformance-decode.jsonl" "$MNT"
}

@test "real files load, and read back whole after kill -9" {
    [[ -f ${CELLFS_TEST_DATA-}/metrics.lp ]] || skip "CELLFS_TEST_DATA has no metrics.lp"
    local data=$CELLFS_TEST_DATA name names=(nyc_taxi ec2_cpu_utilization_5f5533 machine_temperature_system_failure)
    cat "$data/metrics.lp" >"$DB/write.lp"
    mkdir "$MNT"/series/{node,nab}
    cat "$data/node_exporter-e2e-output.txt" >"$MNT/series/node/write.prom"
    for name in "${names[@]}"; do
        cp "$data/$name.csv" "$MNT/series/nab/raw"
    done
    crash_and_remount

    # One line for each value, the last written winning.
    values() {
        sed 's/"[^"]*"/0/' |
            awk '{ n = split($2, fields, ","); for (i = 1; i <= n; i++) { split(fields[i], f, "="); v[$1 " " $3 " " f[1]] = f[2] } }
             END { for (key in v) printf "%s %.17g\n", key, v[key] }' | sort
    }
    same "$(for file in "$DB"/raw/*.csv; do cat "${file%.csv}.lp"; done | values)" "$(values <"$data/metrics.lp")"
    same "$(tail -qn +2 "$MNT"/series/node/raw/*.csv | wc -l)" "$(grep -vc '^#' "$data/node_exporter-e2e-output.txt")"
    for name in "${names[@]}"; do
        same "$(sed 's/T/ /; s/Z//' "$MNT/series/nab/raw/$name.csv" | awk -F, 'NR > 1 { printf "%s %.17g\n", $1, $2 }')" \
            "$(awk -F, 'NR > 1 { v[$1] = $2 } END { for (t in v) printf "%s %.17g\n", t, v[t] }' "$data/$name.csv" | sort)"
    done
}
