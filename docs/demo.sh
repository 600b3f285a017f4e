#!/usr/bin/env bash
# demo.sh DIR: mounts DIR/store on DIR/db, with a generated table and a day of measurements.
set -euo pipefail
dir=$1
db=$dir/db

fill_table() {
    mkdir -p "$db"/tables/users/families/info
    awk 'BEGIN {
        split("Ada Bruno Chen Dara Emil Farah Gita", names)
        split("Lisbon Nairobi Osaka Quito Tallinn", cities)
        print "row,name,city,age"
        for (i = 1; i <= 1000; i++)
            printf "u%04d,%s,%s,%d\n", i, names[i % 7 + 1], cities[i % 5 + 1], 18 + i * 37 % 60
    }' >"$db"/tables/users/put.csv
}

fill_measurement() {
    mkdir -p "$db"/series/monitoring
    awk -v now="$(date +%s)" 'BEGIN {
        for (time = now - 86400; time <= now; time += 10)
            for (host = 1; host <= 3; host++)
                printf "cpu,host=web%d usage=%.2f %d\n", host,
                    20 * host + 15 * sin(time / 9000 + host) + 8 * rand(), time
    }' >"$db"/series/monitoring/write.lp
}

[[ -e $db/README ]] || cellfs mount "$dir/store" "$db"
[[ -d $db/tables/users ]] || fill_table
[[ -d $db/series/monitoring ]] || fill_measurement

cat <<END

cellfs is mounted on $db. Try:

  cat $db/README
  cat $db/tables/users/rows/u0001/info/name
  echo Alicia > $db/tables/users/rows/u0001/info/name
  ls $db/tables/users/versions/u0001/info/name
  cat $db/tables/users/where=info:city=Osaka/limit=5/scan.csv
  cat $db/series/monitoring/1h/host=web1/cpu.csv
  cat $db/series/monitoring/last/cpu.csv
  cat $db/series/monitoring/auto/host=web1/cpu.plot

To unmount:

  $(realpath --relative-base=. "$(command -v cellfs)") unmount $db
END
