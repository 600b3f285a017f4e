# Real servers on loopback. Each is a background job, so stop_mount ends it.

free_address() {
    python3 -c 'import socket; print("%s:%d" % socket.create_server(("127.0.0.1", 0)).getsockname())'
}

# Waits until the server at $ADDRESS answers this path.
await_server() {
    export no_proxy=127.0.0.1
    curl -fs --retry 120 --retry-delay 1 --retry-all-errors -o /dev/null "$ADDRESS$1"
}

# These set $ADDRESS to the server's HOST:PORT.

start_node_exporter() {
    ADDRESS=$(free_address)
    prometheus-node-exporter --web.listen-address="$ADDRESS" --collector.disable-defaults \
        --collector.{cpu,loadavg,meminfo,netdev,stat,time} &>node_exporter.log 3>&- &
    await_server /metrics
}

# Its data is in .influxdb under the test's folder.
start_influxdb() {
    ADDRESS=$(free_address)
    local folder=$BATS_TEST_TMPDIR/.influxdb
    cat >influxdb.conf <<END
reporting-enabled = false
reporting-disabled = true
bind-address = "127.0.0.1:0"
[meta]
dir = "$folder/meta"
[data]
dir = "$folder/data"
wal-dir = "$folder/wal"
[monitor]
store-enabled = false
[http]
bind-address = "$ADDRESS"
END
    influxd -config influxdb.conf &>influxdb.log 3>&- &
    await_server /ping
}
