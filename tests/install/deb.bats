#!/usr/bin/env bats
# The Debian package, built in a clone and installed with apt.

load helpers

setup_file() {
    install_by "As a Debian package"
}

@test "an ordinary user runs the man pages' examples" {
    check_main_job
}

@test "bash and zsh complete commands and options" {
    check_completion
}

@test "the man page and both completions know every command" {
    sandbox cellfs --help | awk '/^  [a-z]/ { print $1 }' >commands
    grep -qx mount commands
    while read -r command; do
        grep -Eq "^\.B[IR] $command " "$ROOT/mountctl/packaging/cellfs.1.in"
        same "$(bash_completes "$command" </dev/null)" "$command"
        grep -q "'$command:" "$ROOT/mountctl/packaging/completion.zsh"
    done <commands
}

@test "the man page and both completions know every mount option" {
    sandbox cellfs mount --help | grep -Po '^ {6}\K[a-z_]+' >options
    grep -qx memory options
    while read -r option; do
        grep -Eq "^\.BI? $option\b" "$ROOT/mountctl/packaging/cellfs.1.in"
        contains "$(bash_completes mount a b -o "$option" </dev/null)" "$option"
        grep -qF "'${option}[" "$ROOT/mountctl/packaging/completion.zsh"
    done <options
}

@test "mount -t fuse.cellfs and an fstab line work" {
    follow "With mount and fstab"
}

@test "systemd accepts the unit" {
    check_unit
}

@test "the unit's command mounts, and SIGTERM unmounts" {
    start=$(sandbox sed -n 's/%i/metrics/g; s/^ExecStart=//p' /usr/lib/systemd/system/cellfs@.service)
    OPTIONS=rw sandbox bash -ec "$start
        mkdir /srv/cellfs/metrics/tables/kept
        pid=\$(awk '/^cellfs_process_id/ { print \$2 }' /srv/cellfs/metrics/stats)
        kill \$pid; timeout 20 tail --pid=\$pid -s 0.05 -f /dev/null
        [[ -z \$(findmnt -n /srv/cellfs/metrics) ]]
        $start
        test -d /srv/cellfs/metrics/tables/kept"
}

@test "removing the package takes the command and leaves the stores" {
    sandbox sh -ec 'cellfs mount /var/lib/kept /srv/kept; cellfs unmount /srv/kept
        apt-get -qq remove -y cellfs; test ! -e /usr/bin/cellfs; test -d /var/lib/kept'
}
