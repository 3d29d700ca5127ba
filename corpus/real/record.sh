#!/bin/sh
# Record the real captures with one perf: corpus/real/record.sh PERF
# Needs root, for a private host name and a private /opt to work in. Captures hold paths, the host
# name and (in stack dumps) the environment, so all three are made neutral.
set -eu

if [ "${1-}" != --inside ]; then
    perf=$(command -v "${1:?usage: record.sh PERF}")
    exec unshare --uts --mount "$0" --inside "$(realpath "$perf")"
fi

here=$(cd "$(dirname "$0")" && pwd)
hostname corpus
mount -t tmpfs tmpfs /opt
cp "$2" /opt/perf
cp "$here/workload.c" /opt
cd /opt
cc -O0 -fno-omit-frame-pointer -pthread -o workload workload.c
release=$(./perf version | sed -E 's/[^0-9]*([0-9]+\.[0-9]+).*/\1/')

# capture NAME OPTION...
capture() {
    name=perf-$release-$1.data
    shift
    if [ "$1 $2" = "-o -" ]; then
        env -i ./perf record -q -N --no-bpf-event "$@" ./workload >perf.data
    else
        env -i ./perf record -q -N --no-bpf-event "$@" ./workload
    fi
    chmod -R a+rX perf.data
    rm -rf "${here:?}/$name"
    mv perf.data "$here/$name"
    "$here/expect.py" ./perf "$here/$name" "perf record -q -N --no-bpf-event $* ./workload"
}

capture plain -e cpu-clock:u -g
capture zstd -e cpu-clock:u -z -g
capture zstd-pipe -o - -e cpu-clock:u -z -g
capture zstd-threads -e cpu-clock:u -z -g --threads
capture zstd-two-events -e cpu-clock:u -e task-clock:u -z19
capture zstd-wrapped-ring -e cpu-clock:u -z -g -m 1
capture zstd-stacks -e cpu-clock:u -z -F 500 --call-graph dwarf,512
