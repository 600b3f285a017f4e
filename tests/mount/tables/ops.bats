#!/usr/bin/env bats
# ops, and the commands built on it.

load ../helpers

setup() {
    start_mount
    new_table t f g
}

# ask REQUEST...: sends them in one write, and prints the replies without times.
ask() {
    printf '%s\n' "$@" >requests
    { cat requests >&7 2>/dev/null || true; cut -f1-3 --output-delimiter=' ' <&7; } 7<>"$T/${VIEW:-.}/ops"
}

@test "requests are answered in order, each seeing the ones before" {
    same "$(ask 'get a' 'put a f:x 1 g:y 2' 'get a' 'get a g' $'put\ta\tf:x\ttwo words' 'get b' \
        'get a f:x' 'delete a g:y' 'scan prefix=a' 'delete a' 'get a')" \
        ok ok 'a f:x 1' 'a g:y 2' ok 'a g:y 2' ok ok ok 'a f:x two words' ok ok 'a f:x two words' ok ok ok
}

@test "a change to one row is atomic, with or without a check" {
    same "$(ask 'mutate a if-absent f:lock put f:lock me put g:n 1' 'mutate a if-absent f:lock put f:lock you' \
        'mutate a if f:lock you delete f' 'cas a f:lock me them' 'mutate a if f:lock them delete f put g:n 2' 'get a')" \
        ok no no ok ok 'a g:n 2' ok
    contains "$(ask 'put b f:x 1 nope:y 2')" 'error there is no family "nope"'
    same "$(cells)" 'a g:n 2'
}

@test "a bad request is answered, and ends its write unless bad=skip" {
    same "$(ask 'put a f:x 1' 'gte a' 'put b f:x 2')" ok 'error unknown request "gte"; did you mean get?'
    logged 'ops: line 2: unknown request'
    same "$(VIEW=bad=skip ask 'incr a' 'incr a f:x 2' | cut -c1-16)" 'error write incr' 'ok 3'
    new_table hashed f
    echo hash >"$T/key_layout"
    same "$(ask 'get a' 'scan prefix=a' 'put b f:x 2' | cut -c1-25)" ok 'error the key layout hash'
}

@test "a long pipeline of gets and puts matches a model" {
    python3 - "$T/ops" <<'END'
import os, random, sys
random.seed(1)
ops, model = os.open(sys.argv[1], os.O_RDWR), {}
for share in (0.5, 0.02, 0.5, 0):
    requests, expected = [], []
    for step in range(2000):
        row = f"r{random.randrange(3000)}"
        if random.random() < share:
            model[row] = str(random.random())
            requests.append(f"put\t{row}\tf:q\t{model[row]}\n")
        else:
            requests.append(f"get\t{row}\n")
            expected += [model[row]] if row in model else []
        expected.append("ok")
    os.write(ops, "".join(requests).encode())
    replies = b"".join(iter(lambda: os.read(ops, 9999), b"")).decode().splitlines()
    assert [(line.split("\t") * 3)[2] for line in replies] == expected
END
}

@test "replies that outgrow memory are all there" {
    head -c 1000000 /dev/zero | tr '\0' x >value
    put a f:q "$(cat value)"
    yes a | head -n 140 | cellfs get "$T" | cut -f3 | uniq -c >got
    same "$(awk '{ print $1, length($2) }' got)" '140 1000000'
}

@test "cellfs get prints rows in the order asked" {
    put_rows 3000
    put 'a\tb' g:q odd
    same "$(cellfs get "$T" r0000002 absent 'a\tb' r0000002 | cut -f3)" 2 odd 2
    same "$(cellfs get "$T/columns=g" r0000002 'a\tb' | cut -f3)" odd
    tac "$T/scan.tsv" >wanted
    cut -f1 wanted | cellfs get "$T" | cmp - wanted
    run -1 cellfs get "$T/columns=nope" a
    contains "$output" 'no family "nope"'
    remount -o ro
    same "$(cellfs get "$T" r0000002 absent 'a\tb' | cut -f3)" 2 odd
}

@test "a counter is decimal text" {
    local cell=$T/rows/r/f/n
    same "$(cellfs incr "$cell")" 1
    echo 77387187 >"$cell"
    same "$(cellfs incr "$cell" && cellfs incr "$cell" -8 && cat "$cell")" 77387188 77387180 77387180
    run -1 cellfs incr "$cell" 9223372036854775807
    contains "$output" overflow
    echo many >"$cell"
    run -1 cellfs incr "$cell"
    contains "$output" '"many", which is not a 64-bit integer'
    run -1 cellfs incr "$T/count"
    contains "$output" 'is not a cell'
}

@test "8 processes incrementing one counter lose nothing" {
    local workers=()
    for _ in {1..8}; do
        bash -c 'for i in $(seq "$1"); do echo incr r f:n; done >"$0"' "$T/ops" "$(laps 200)" &
        workers+=($!)
    done
    wait "${workers[@]}"
    same "$(cat "$T/rows/r/f/n")" "$(laps 1600)"
}

@test "cellfs cas tells a mismatch from an error" {
    put r f:q old
    run -1 cellfs cas "$T/rows/r/f/q" other new
    same "$output" ''
    run -1 cellfs cas "$T/rows/r/f/absent" '' new
    cellfs cas "$T/rows/r/f/q" old $'new\tvalue'
    same "$(cells)" 'r f:q new\tvalue'
    run -2 cellfs cas "$T/rows/r/nope/q" old new
}
