#!/usr/bin/env bats
# Listing and walking large tables within the memory budget. They take minutes, so they run only
# with CELLFS_TEST_SCALE=1.

# shellcheck disable=SC2034 # bats reads it
BATS_TEST_TIMEOUT=1800
load helpers

setup() {
    [[ ${CELLFS_TEST_SCALE-} ]] || skip "set CELLFS_TEST_SCALE=1"
    start_mount -o memory=128M
    new_table
}

@test "ls -f streams 10 million rows" {
    put_rows 10000000
    # shellcheck disable=SC2012 # ls is under test
    same "$(ls -f "$T/rows" | wc -l)" 10000002
    echo "# peak memory: $(peak_memory) MiB" >&3
    (($(peak_memory) <= 160))
}

@test "find walks a million rows" {
    put_rows 1000000
    same "$(find "$T/rows" -type f | wc -l)" 1000000
    echo "# peak memory: $(peak_memory) MiB" >&3
    (($(peak_memory) <= 160))
}

@test "a row has a million qualifiers" {
    seq -f $'wide\tf:q%07.0f\tv' 1000000 | cat >"$T/put.tsv"
    # shellcheck disable=SC2012 # ls is under test
    same "$(ls -f "$T/rows/wide/f" | wc -l)" 1000002
    same "$(cat "$T/rows/wide/f/q0654321" "$T/count")" v 1
    same "$(wc -l <"$T/scan.tsv")" 1000000
    same "$(tail -n 1 "$T/scan.csv" | tr -dc v | wc -c)" 1000000
    echo "# peak memory: $(peak_memory) MiB" >&3
    (($(peak_memory) <= 160))
}
