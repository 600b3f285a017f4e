# What the time-series tests share: a mount with the database $DB.

load ../helpers
load ../servers

setup() {
    start_mount
    DB=$MNT/series/d
    mkdir "$DB"
}

# 2024-01-01T00:00:00Z
T0=1704067200

# lp LINE...: one write to write.lp. A time written @N is N seconds after T0.
lp() {
    printf '%s\n' "$@" |
        awk -v start=$T0 '$NF ~ /^@/ { sub(/@-?[0-9]+$/, sprintf("%.0f", start + substr($NF, 2))) } 1' \
            >"$BATS_TEST_TMPDIR/lines"
    cat "$BATS_TEST_TMPDIR/lines" >"$DB/write.lp"
}

# shows PATH LINE...: the file under the database has these lines, with times on 2024-01-01 cut to HH:MM:SS.
shows() {
    local text
    text=$(<"$DB/$1") || return
    # shellcheck disable=SC2001 # the pattern has a group
    same "$(sed 's/^2024-01-01T\([0-9:.]*\)Z/\1/' <<<"$text")" "${@:2}"
}

ctl() {
    echo "$*" >"$DB/ctl"
}
