#!/usr/bin/env bats
# What ./run demo does once it has built the command.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export MNT=$BATS_TEST_TMPDIR/demo/db
}

@test "the demo mounts, can be run again, and every command that it suggests works" {
    embedded_only "it makes a store of its own"
    "$ROOT/docs/demo.sh" demo >/dev/null
    "$ROOT/docs/demo.sh" demo | sed -n 's/^  //p' >suggested
    run -0 bash -e suggested
    contains "$output" "u0002,32,Osaka,Chen"
    contains "$output" "usage_mean"
    run ! is_mounted
}
