#!/usr/bin/env bats
# The Debian package, built in a clone and installed with apt.

load helpers
load ../mount/servers

setup_file() {
    install_by "As a Debian package"
}

teardown() {
    stop_mount
    [[ -z ${CGROUP-} ]] || eventually find "$CGROUP" -depth -type d -delete
}

@test "an ordinary user runs the man pages' examples" {
    check_main_job
}

@test "root's unmount of an ordinary user's store waits for the daemon" {
    in_sandbox <<'END'
install -d -o nobody /srv/theirs
cd /srv/theirs
setpriv --reuid nobody --regid nogroup --clear-groups bash -ec 'cellfs mount store db
    mkdir -p db/tables/t/families/f; seq -f "r%g	f:q	v" 500000 >db/tables/t/put.tsv'
cellfs unmount db
cellfs check store
END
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

@test "systemd starts the unit, starts it again when the daemon dies, and stops it" {
    own=$(findmnt -nfo TARGET -t cgroup2)$(sed -n 's/^0:://p' /proc/self/cgroup)
    [[ -w $own/cgroup.procs ]] || skip "systemd needs a cgroup of its own, and none can be made"
    CGROUP=$(mktemp -d "$own/cellfs-test-XXXXXX")
    section install.md "With systemd" >section.md
    CHECK_PAGE=$ROOT/tests/mount/check_page in_sandbox "$ROOT/tests/install/with_systemd" "$CGROUP" <<'END'
"$CHECK_PAGE" section.md
db=/srv/cellfs/metrics
same "$(stat -c %g $db)" 100
grep -qx 'cellfs_memory_budget_bytes 1073741824' $db/stats
daemon=$(awk '/^cellfs_process_id/ { print $2 }' $db/stats)
same "$(systemctl show -P MainPID cellfs@metrics)" "$daemon"

echo 'm v=1 1704067200' >$db/series/hosts/write.lp
kill -9 "$daemon"
until systemctl is-active cellfs@metrics && grep -sqx 2024.*,1 $db/series/hosts/raw/m.csv; do
    sleep 0.05
done

exec 3>$db/series/hosts/write.lp
systemctl stop cellfs@metrics
same "$(systemctl show -P Result cellfs@metrics)$(findmnt -n $db)" success
cellfs check /var/lib/cellfs/metrics
END
}

@test "a detached daemon logs to syslog, and with -f to standard error" {
    in_sandbox <<'END'
python3 -uc 'import socket
log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
log.bind("/dev/log")
while True:
    print(log.recv(4096).decode())' >syslog &
until [[ -S /dev/log ]]; do sleep 0.05; done

cellfs mount -f /var/lib/shown /srv/shown 2>stderr &
eventually grep -q mounted stderr
cellfs unmount /srv/shown
same "$(cat stderr)" 'cellfs: /var/lib/shown is mounted at /srv/shown' 'cellfs: /srv/shown is unmounted'

cellfs mount $'/var/lib/%s\n\e' /srv/logged
daemon=$(awk '/^cellfs_process_id/ { print $2 }' /srv/logged/stats)
cellfs unmount /srv/logged
eventually grep -q unmounted syslog
# 29 is daemon.notice.
same "$(sed -E 's/>.{15}/>/' syslog)" "<29> cellfs[$daemon]: /var/lib/%s?? is mounted at /srv/logged" \
    "<29> cellfs[$daemon]: /srv/logged is unmounted"
END
}

@test "cron runs the recipe's line as an ordinary user" {
    start_node_exporter
    section recipes.md "Scrape node_exporter from cron" | sed -n "s/localhost:9100/$ADDRESS/; /^\* /p" >line
    # The same command runs when cron starts, which saves waiting for the minute to turn.
    { cat line && sed 's/^\(\* \)\{5\}/@reboot /' line; } >jobs.txt
    CRON=$(command -v cron) CRONTAB=$(command -v crontab) in_sandbox <<'END'
rm -rf /etc/crontab /etc/cron.d /etc/cron.allow /var/spool/cron
mkdir -p /etc/cron.d /var/spool/cron/crontabs
useradd --create-home --home-dir /srv/scraper scraper
as_user() { (cd /srv/scraper && setpriv --reuid scraper --regid scraper --clear-groups "$@"); }
as_user cellfs mount store db
as_user mkdir db/series/hosts
"$CRONTAB" -u scraper jobs.txt
"$CRON"
until as_user grep -sq ,web1, db/series/hosts/raw/node_load1.csv; do sleep 0.05; done
same "$(as_user cat db/errors)" ""
END
}

@test "removing the package takes the command and leaves the stores" {
    sandbox sh -ec 'cellfs mount /var/lib/kept /srv/kept; cellfs unmount /srv/kept
        apt-get -qq remove -y cellfs; test ! -e /usr/bin/cellfs; test -d /var/lib/kept'
}
