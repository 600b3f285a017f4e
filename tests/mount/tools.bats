#!/usr/bin/env bats
# Ordinary tools: each works, or fails loudly.
# shellcheck disable=SC2016 # other shells expand the scripts in single quotes

load helpers

setup() {
    start_mount
    new_table
    mkdir -p "$T/rows/r/f"
    C=$T/rows/r/f/q
    echo 9 >"$T/families/f/versions"
}

@test "editors and copiers add a version, keep the history and leave no litter" {
    echo first >"$C"
    sed -i s/first/sed/ "$C"
    vim -u NONE -i NONE -N -es -c 'set writebackup backupskip= backupcopy=no' -c s/sed/vim/ -c wq "$C"
    vim -u NONE -i NONE -N -es -c s/vim/again/ -c wq "$C"
    echo rsync! >q && rsync -a q "$C"
    echo cp >q && cp -a q "$C"
    echo tar >q && tar c q | tar x -C "$T/rows/r/f"
    echo tee | tee "$C"
    echo mv >q && mv q "$C"
    same "$(cut -f2,3 "$T/versions=all/scan.tsv" | xargs)" \
        'f:q mv f:q tee f:q tar f:q cp f:q rsync! f:q again f:q vim f:q sed f:q first'
    same "$(cat "$MNT/errors")" ''
}

@test "rows go out and come back with tar, rsync and cp" {
    put_rows 20
    put 'a/b' 'f:' '\x00\xff'
    cells >before
    cp -a "$T/rows" copied
    tar cf rows.tar -C "$T/rows" .
    new_table tar && tar xf rows.tar -C "$T/rows" && cells | cmp - before
    new_table rsync && rsync -a "$MNT/tables/t/rows/" "$T/rows" && cells | cmp - before
    new_table cp && cp -a copied/. "$T/rows" && cells | cmp - before
}

@test "tools that walk the whole mount finish, and find the data" {
    echo needle >"$C"
    same "$(cd "$MNT" && grep -rl needle tables | sed 's/[0-9.]*$//' | sort | xargs)" \
        'tables/t/rows/r/f/q tables/t/scan.csv tables/t/scan.jsonl tables/t/scan.tsv tables/t/versions/r/f/q/'
    cp -r "$MNT/tables" copy
    cmp copy/t/scan.tsv "$T/scan.tsv"
    eventually tar cf all.tar -C "$T" . # a scan that is held up has no exact size
    tar xOf all.tar ./scan.csv | cmp - "$T/scan.csv"
    (($(du -s --apparent-size -B1 "$T/rows" | cut -f1) == 7))
    contains "$(df -T "$MNT")" fuse.cellfs
    same "$(cat "$MNT/errors")" ''
}

# reads_alike FILE: these tools give the same for it as for a saved copy.
reads_alike() {
    cat "$1" >saved
    local tool
    for tool in 'dd bs=4096 status=none if="$0"' 'dd bs=1 count=3000 status=none if="$0"' \
        'dd bs=1M count=3 status=none if="$0"' 'busybox cat "$0"' 'busybox cat "$0" >out; cat out' \
        'cp "$0" out; cat out' 'sort -r "$0"' 'tail -n 3 "$0"' 'wc -c <"$0"' 'tac "$0"' \
        'gzip -1 <"$0" | zcat' 'cat /dev/stdin <"$0"' \
        'python3 -c "import shutil, sys; shutil.copyfile(sys.argv[1], \"out\"); print(len(open(sys.argv[1]).read()))" "$0"; cat out'; do
        same "$tool: $(dash -c "$tool" "$1" | cksum)" "$tool: $(dash -c "$tool" saved | cksum)"
    done
}

has_saved_size() {
    (($(stat -c %s "$1") == $(stat -c %s saved)))
}

@test "a small scan has its exact size, and reads like a saved copy" {
    put_rows 1000
    reads_alike "$T/scan.tsv"
    eventually has_saved_size "$T/scan.tsv"
    eventually rsync "$T/scan.tsv" synced
    cmp saved synced
}

@test "each open of a small scan keeps its own snapshot and size, even if the page cache is emptied" {
    put_rows 1000
    exec 7<"$T/scan.tsv"
    cat "$T/scan.tsv" >before
    put z f:n last
    exec 8<"$T/scan.tsv"
    echo delete start=r0000002 >"$T/ctl"
    same "$(wc -l <"$T/scan.tsv")" 1
    cmp /dev/fd/7 before
    dd iflag=nocache count=0 status=none <&7
    cmp - before <&7
    same "$(tail -n 1 <&8 | cut -f3)" last
    exec 7<&- 8<&-
}

@test "a large scan reads like a saved copy, or fails loudly" {
    embedded_only "it scans thirty times; tests/hbase/sharing.bats has HBase's large scan"
    put_rows 220000
    reads_alike "$T/scan.tsv"
    (($(stat -c %s "$T/scan.tsv") > $(stat -c %s saved)))
    mkdir -p "$MNT/tables/copy/families/f"
    cp "$T/scan.tsv" "$MNT/tables/copy/put.tsv"
    cmp saved - <"$MNT/tables/copy/scan.tsv"
    run ! tail -c 5 "$T/scan.tsv"
    run ! rsync "$T/scan.tsv" synced
    run ! tar cf scan.tar -C "$T" scan.tsv
}

@test "dash and busybox write cells and bulk files" {
    local shell script='echo one >"$0/rows/r/f/q"; printf "k\tf:q\t%s\n" "$1" >>"$0/put.tsv"
        read -r x <"$0/rows/k/f/q"; echo $x; echo bad >"$0/put.tsv" 2>/dev/null || echo refused'
    for shell in dash 'busybox sh'; do
        same "$($shell -c "$script" "$T" "$shell" 2>/dev/null)" "$shell" refused
    done
    dash -c 'echo through >/dev/stdout' >"$C"
    same "$(cat "$C")" through
}

@test "locks exclude, on cells and on built-in files" {
    local file
    for file in "$C" "$T/put.tsv" "$T/count"; do
        same "$(flock "$file" bash -c 'flock -n "$0" true || echo held' "$file")" held
        flock -n "$file" true
    done
    python3 - "$C" <<'END'
import fcntl, os, sys
with open(sys.argv[1], "r+") as held:
    fcntl.lockf(held, fcntl.LOCK_EX)
    if os.fork() == 0:
        try:
            fcntl.lockf(open(sys.argv[1], "r+"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os._exit(0)
        os._exit(1)
    assert os.wait()[1] == 0
END
    echo 0 >"$C"
    local workers=()
    for _ in 1 2 3 4; do
        bash -c 'for i in {1..10}; do flock "$0" bash -c '\''echo $(($(<"$0") + 1)) >"$0"'\'' "$0"; done' "$C" &
        workers+=($!)
    done
    wait "${workers[@]}"
    same "$(cat "$C")" 40
}

@test "Python replaces a file by renaming one that it still has open" {
    python3 - "$T/rows/r/f" <<'END'
import os, sys, tempfile
with tempfile.NamedTemporaryFile("w", dir=sys.argv[1], delete=False) as file:
    file.write("new\n")
    file.flush()
    os.replace(file.name, sys.argv[1] + "/q")
    os.fchmod(file.fileno(), 0o600)
    assert os.fstat(file.fileno()).st_size == 4
    os.fsync(file.fileno())
END
    same "$(cells versions=all)" 'r f:q new'
}

@test "Ctrl-C ends a waiting read and a slow command, but a child's exit does not" {
    embedded_only "other clients' writes cannot be followed"
    run -124 timeout -s INT 0.2 cat "$T/follow=yes/scan.tsv"
    # Each row takes this pattern so long that the whole would take many seconds.
    seq -f $'aaaaaaaaaaaa%g\tf:q\tv' 300000 | cat >"$T/put.tsv"
    local slow='match=^(a|aa|a)+[^a0-9]'
    run -124 timeout -s INT 0.2 cat "$T/$slow/scan.tsv"
    run -124 timeout -s INT 0.2 ls "$T/$slow/rows"
    run -124 timeout -s INT 0.2 tee "$T/ctl" <<<"delete $slow"
    bash -c 'sleep 0.05 & (sleep 0.2; printf "z\tf:q\tlate\n" >"$0/put.tsv") &
        read -r _ _ value _ <"$0/prefix=z/follow=yes/scan.tsv" && [[ $value == late ]]' "$T"
}

@test "waiting readers use up nothing that others need" {
    embedded_only "other clients' writes cannot be followed"
    local i readers=()
    put a f:q first
    for i in {1..40}; do
        cat "$T/follow=yes/limit=2/scan.tsv" >"seen$i" &
        readers+=($!)
    done
    for i in {1..40}; do
        eventually test -s "seen$i"
    done
    put b f:q second
    wait "${readers[@]}"
    same "$(cat seen* | cut -f3 | sort | uniq -c | xargs)" '40 first 40 second'
}
