#!/usr/bin/env bats
# meson install, from a clone.

load helpers

setup_file() {
    install_by "From source"
}

@test "an ordinary user runs the man pages' examples" {
    check_main_job
}

@test "bash and zsh complete commands and options" {
    check_completion
}

@test "mount finds the command under /usr/local" {
    follow "With mount and fstab"
}

@test "systemd accepts the unit" {
    check_unit
}
