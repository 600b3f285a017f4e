#!/usr/bin/env bats
# The cellfs command, where it needs no mount.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "--help and --version work everywhere" {
    local command
    for command in $(cellfs --help | awk '/^  [a-z]/ { print $1 }'); do
        contains "$(cellfs "$command" --help)" "Usage: cellfs $command "
        same "$(cellfs "$command" --version)" "$(cellfs --version)"
    done
    [[ $command ]]
    contains "$(cellfs help mount)" allow_other
}

@test "a mistyped command or option gets a suggestion" {
    run -2 cellfs umount x
    contains "$output" 'did you mean unmount?'
    run -2 cellfs escape --veiw x
    contains "$output" 'did you mean --view?'
    run -1 cellfs mount store mnt -o memroy=1G
    contains "$output" 'did you mean memory?'
    run -1 cellfs mount store mnt -o memory=lots
    contains "$output" 'not a size'
    run -2 cellfs incr
    contains "$output" 'Usage: cellfs incr CELL [N]'
    run -1 cellfs unmount .
    contains "$output" 'not a cellfs mount'
    [[ ! -e store && ! -e mnt ]]
}

@test "key builds row keys" {
    same "$(cellfs key hash:2:1001 1001 newest-first:2024-01-01)" \
        "$(printf 1001 | md5sum | cut -c1-2)_1001_9223370332787575807"
    same "$(cellfs key newest-first:1704067200000 reverse:añb -5)" 9223370332787575807_bña_-5
    run -1 cellfs key hash:x
}

@test "escape gives names and the values of views" {
    same "$(cellfs escape 'a/b 100%,')" 'a%2Fb 100%,'
    same "$(cellfs escape --view 'a/b 100%,')" a%2Fb%20100%25%2C
    same "$(cellfs escape ..; cellfs escape ''; cellfs escape -- --x)" %2E%2E %- --x
}
