# Adds to the mount tests' helpers: a second mount, HBase's own client, and further gateways.

load ../mount/helpers

SERVER=$ROOT/tests/hbase/server

teardown() {
    local status=0
    stop_second_mount || status=1
    stop_mount || status=1
    return $status
}

# second_mount [-o OPTIONS]: mounts the same store at $OTHER.
second_mount() {
    OTHER=$BATS_TEST_TMPDIR/other
    cellfs mount "$STORE" "$OTHER" -o "$PATIENT" "$@"
}

stop_second_mount() {
    [[ ${OTHER-} ]] && is_mounted "$OTHER" || return 0
    eventually timeout 120 cellfs unmount "$OTHER" || ! fusermount3 -uz "$OTHER"
}

# For setup_file and teardown_file: one Java client serves all of a file's tests.
start_native() {
    mkfifo "$BATS_FILE_TMPDIR"/{commands,answers}
    "$SERVER" java "$ROOT/tests/hbase/Native.java" <>"$BATS_FILE_TMPDIR/commands" \
        1<>"$BATS_FILE_TMPDIR/answers" 2>"$BATS_FILE_TMPDIR/native.log" 3>&- &
    echo $! >"$BATS_FILE_TMPDIR/native.pid"
}

stop_native() {
    kill "$(cat "$BATS_FILE_TMPDIR/native.pid")"
}

# native COMMAND TABLE [ARGUMENT...]: see Native.java. The table is in the test's namespace.
native() {
    local line
    printf '%s\n' "$1 ${STORE##*/}:$2 ${*:3}" 1<>"$BATS_FILE_TMPDIR/commands"
    while read -r -t 240 line && [[ $line != error\ * ]]; do
        [[ $line == ok ]] && return
        printf '%s\n' "$line"
    done <>"$BATS_FILE_TMPDIR/answers"
    echo "$line" >&2
    return 1
}
