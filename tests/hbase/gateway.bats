# Gateways that restart, hang, drop idle connections or lose a reply. The faulty one is a second
# gateway that this file starts, or a proxy.
load helpers

SPARE=$((CELLFS_HBASE_PORT + 1))

start_spare() {
    "$SERVER" start-gateway "$SPARE" -Dhbase.thrift.server.socket.read.timeout=1000 "$@"
}

teardown_file() {
    "$SERVER" stop-gateway "$SPARE"
}

# A table that has one counter, made through the sound gateway.
setup() {
    start_mount
    new_table
    put r f:n 1
}

# mount_through GATEWAYS [-o OPTIONS]: a gateway's first requests are slow, so they get no OPTIONS.
mount_through() {
    STORE=hbase://$1/${STORE##*/}
    remount
    cat "$T/rows/r/f/n" "$T/limit=1/scan.tsv" >/dev/null
    remount "${@:2}"
}

mount_through_proxy() {
    "$BATS_TEST_DIRNAME/proxy" "$CELLFS_HBASE_PORT" "$BATS_TEST_TMPDIR/trigger" >port 3>&- &
    eventually test -s port
    mount_through "127.0.0.1:$(cat port)" "$@"
}

@test "a connection dropped while idle is replaced, even under a paused reader" {
    put_rows 100000
    start_spare
    mount_through "127.0.0.1:$SPARE"
    exec {reader}<"$T/prefix=r0/scan.tsv"
    read -r <&"$reader"
    sleep 1.5
    same "$(cellfs incr "$T/rows/r/f/n")" 2
    rest=$(wc -l <&"$reader")
    exec {reader}<&-
    same "$rest" 99999
}

@test "a load and a scan carry on across a restart" {
    put_rows 100000
    start_spare
    mount_through "127.0.0.1:$SPARE"
    exec {reader}<"$T/prefix=r0/scan.tsv"
    read -r <&"$reader"
    "$SERVER" stop-gateway "$SPARE"
    put s f:n written &
    local writer=$!
    start_spare {reader}<&-
    wait "$writer"
    rest=$(cut -f1 <&"$reader" | uniq | wc -l)
    exec {reader}<&-
    same "$rest $(cat "$T/rows/s/f/n")" '99999 written'
    (($(metric hbase_retries_total) > 0))
}

@test "a gateway that hangs gives an error that names it, and the mount recovers" {
    start_spare
    mount_through "127.0.0.1:$SPARE" -o timeout=10s
    "$SERVER" pause-gateway "$SPARE"
    run timeout -s INT 0.5 cat "$T/rows/r/f/n"
    local interrupted=$status
    run timeout 120 cat "$T/rows/r/f/n"
    local reading=$status
    run timeout 120 bash -c "echo 5 >'$T/rows/r/f/n'"
    local errors up
    errors=$(cat "$MNT/errors")
    up=$(metric hbase_gateway_up)
    "$SERVER" resume-gateway "$SPARE"
    same "$interrupted $reading $status $up" '124 1 1 0'
    contains "$errors" "gateway 127.0.0.1:$SPARE: no answer in time"
    eventually grep -qx 1 "$T/rows/r/f/n"
}

@test "with two gateways, one may hang or die" {
    start_spare
    mount_through "127.0.0.1:$SPARE,127.0.0.1:$CELLFS_HBASE_PORT" -o timeout=15s
    "$SERVER" pause-gateway "$SPARE"
    run cat "$T/rows/r/f/n" "$T/rows/r/f/n"
    "$SERVER" stop-gateway "$SPARE"
    same "$output" 1 1
    same "$(cellfs incr "$T/rows/r/f/n")" 2
    remount
    same "$(cellfs incr "$T/rows/r/f/n")" 3
}

@test "an increment whose reply is lost is made once, and says that it is in doubt" {
    mount_through_proxy
    echo checkAndMutate >trigger
    run ! cellfs incr "$T/rows/r/f/n"
    contains "$output" 'may or may not have been made'
    same "$(cat "$T/rows/r/f/n")" 2
}

@test "a put whose reply is lost is sent again, and makes one version" {
    mount_through_proxy
    echo putMultiple >trigger
    put r f:n 2
    [[ ! -e trigger ]]
    same "$(cells versions=all)" 'r f:n 2' 'r f:n 1'
}

@test "a filter that takes too long on the server is applied in the mount" {
    put s f:n 2
    mount_through_proxy -o timeout=10s
    echo getScannerResults stall >trigger
    same "$(cells where=f:n=2)" 's f:n 2'
    [[ ! -e trigger ]]
}

@test "what is no usable gateway is refused at the mount" {
    cellfs unmount "$MNT"
    "$SERVER" stop-gateway "$SPARE"
    start_spare --framed
    run ! cellfs mount "hbase://127.0.0.1:$SPARE" mnt
    contains "$output" unframed
    [[ $output != *refused* ]]
    "$SERVER" stop-gateway "$SPARE"
    run ! cellfs mount "hbase://127.0.0.1:$SPARE" mnt
    contains "$output" 'Connection refused'
    run ! cellfs mount hbase://127.0.0.1:port mnt
    contains "$output" HOST:PORT
    run ! cellfs mount "$CELLFS_HBASE/a b" mnt
    contains "$output" namespace
    run ! cellfs mount store mnt -o drop_foreign
    contains "$output" 'options for hbase://'
}
