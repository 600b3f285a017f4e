#!/usr/bin/env bats
# A store written by each format version must open whole in every later cellfs.

load helpers

setup() {
    embedded_only "it is about the embedded engine's files"
}

@test "every kept store shows every value that it was written with" {
    local kept=$BATS_TEST_DIRNAME/released expected
    for expected in "$kept"/*.txt; do
        STORE=$BATS_TEST_TMPDIR/$(basename "$expected" .txt)
        cp -r "${expected%.txt}" "$STORE"
        cellfs check "$STORE"
        start_mount
        "$kept/show" "$MNT" | diff "$expected" -

        echo 'compact major' | tee "$MNT"/tables/*/ctl
        echo compact >"$MNT/series/db/ctl"
        remount
        "$kept/show" "$MNT" | diff "$expected" -
        cellfs unmount "$MNT"
    done
}
