#!/usr/bin/env bats
# Who may do what. These need root, to be other users.

load helpers

OWNER=64001 MEMBER=64002 STRANGER=64003 GROUP=64000

setup() {
    ((EUID == 0)) || skip "only root can be other users"
    embedded_only "it is about the store's directory"
    # bats keeps its own folders private.
    HOME_OF_TEST=$(mktemp -d)
    chmod 755 "$HOME_OF_TEST"
    cp "$(command -v cellfs)" "$HOME_OF_TEST"
    STORE=$HOME_OF_TEST/store MNT=$HOME_OF_TEST/mnt
}

teardown() {
    stop_mount
    [[ -z ${HOME_OF_TEST-} ]] || is_mounted || rm -rf "$HOME_OF_TEST"
}

# as UID[:GROUP] SCRIPT
as() {
    local groups=(--clear-groups)
    [[ $1 != *:* ]] || groups=(--groups "${1#*:}")
    (cd / && setpriv --reuid "${1%:*}" --regid "${1%:*}" "${groups[@]}" bash -ec "$2")
}

@test "by default no other user can read the mount or the store" {
    start_mount
    new_table
    put r f:q secret
    run ! as $STRANGER "cat $T/rows/r/f/q"
    contains "$output" 'Permission denied'
    run ! as $STRANGER "ls $STORE"
    same "$(find "$STORE" -perm /077)" ''
}

@test "with allow_other, everyone reads and the group writes" {
    start_mount -o allow_other,gid=$GROUP
    new_table
    put r f:q v
    same "$(stat -c '%a %u %g' "$T" "$T/put.tsv")" "775 0 $GROUP" "664 0 $GROUP"
    same "$(as $STRANGER "cat $T/rows/r/f/q; $HOME_OF_TEST/cellfs get $T r | cut -f3")" v v
    local change
    for change in "echo x >$T/rows/r/f/q" "echo x >$T/rows/r/f/new" "rm -f $T/rows/r/f/q" "echo drop >$T/ctl" \
        "mv $T/rows/r/f/q $T/rows/r/f/p" "mkdir $MNT/tables/u" "truncate -s0 $T/rows/r/f/q" "test -w $T/ops"; do
        run ! as $STRANGER "$change"
    done
    as $MEMBER:$GROUP "printf 's\tf:q\tw\n' >$T/put.tsv"
    same "$(cells)" 'r f:q v' 's f:q w'
}

@test "an ordinary user can mount, use and unmount a store" {
    as $OWNER 'test -r /dev/fuse -a -w /dev/fuse' || skip "/dev/fuse is closed to ordinary users here"
    chown nobody "$HOME_OF_TEST"
    same "$(as "$(id -u nobody)" "cd $HOME_OF_TEST; ./cellfs mount store mnt
        mkdir -p mnt/tables/t/families/f; ./cellfs incr mnt/tables/t/rows/r/f/n 7; ./cellfs unmount mnt")" 7
    run ! is_mounted
}

@test "no key or name reaches a path in the store" {
    start_mount
    new_table marker.. ..marker
    put ../../marker ..marker:../marker v
    printf 'flush\nclone ..marker\n' >"$T/ctl"
    refused 'may not hold' send 'clone ..%2Fmarker\n' "$T/ctl"
    same "$(find "$HOME_OF_TEST" -xdev -name '*marker*')" ''
    refused 'not a time zone' cat "$T/tz=..%2Fzoneinfo%2FUTC/count"
}
