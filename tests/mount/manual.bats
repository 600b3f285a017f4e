#!/usr/bin/env bats
# The commands in the manual do what it says.

load helpers

@test "the page on the tree" {
    check_page docs/tree.md
}

@test "the page on tables" {
    embedded_only "it clones a table and counts writes"
    check_page docs/tables.md
}

@test "the page on running a store" {
    embedded_only "it shows the embedded engine's figures"
    check_page docs/operations.md
}

@test "each counterpart of an HBase shell command works" {
    embedded_only "it flushes and merges"
    awk -F '`' '/^## From the HBase shell/ { on = 1 } on && /^\| `/ { print $(NF - 1) }' \
        "$ROOT/docs/tables.md" >commands
    (($(wc -l <commands) > 20))
    run -0 env -C "$MNT/tables" bash -e "$PWD/commands"
    same "$(grep -c $'^r\tf:q\tv\t' <<<"$output")" 7
    same "$(ls "$MNT/tables")" copy
}

@test "the README's commands" {
    check_page README.md
}
