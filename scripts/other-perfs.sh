#!/usr/bin/env bash
# Compares `check --target` with the machine's perf, with 6.3 and with 6.12, which it first
# installs under the build folder. Run it as `./dev compat`.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

perfs=${PERFDATA_BUILD:?run this as ./dev compat}/perfs

# conda-forge's build; Debian has none between 6.1 and 6.12.
install_6_3() {
    [ ! -x "$perfs/6.3/bin/perf" ] || return 0
    have program micromamba ||
        die "perf 6.3 comes from conda-forge: please install micromamba, then run this again"
    say "installing perf 6.3 in $perfs/6.3"
    quietly micromamba create --yes --root-prefix "$perfs/mamba" --prefix "$perfs/6.3" \
        --override-channels --channel conda-forge 'linux-perf=6.3'
}

build_6_12() {
    [ ! -x "$perfs/6.12/perf" ] || return 0
    need compat
    say "building perf 6.12 in $perfs/6.12"
    local source=$perfs/linux-source-6.12
    mkdir -p "$perfs/6.12"
    # perf needs little of the kernel's tree.
    tar -xf /usr/src/linux-source-6.12.tar.xz -C "$perfs" --wildcards \
        'linux-source-6.12/'{Makefile,tools,scripts,include,lib,'arch/*/include','arch/*/tools'}
    # The kernel's Makefile cannot tell the version without the rest of the tree.
    awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) = / { version = version dot $3; dot = "." }
        END { print "#define PERF_VERSION \"" version "\"" }' \
        "$source/Makefile" >"$source/PERF-VERSION-FILE"
    quietly make -C "$source/tools/perf" -j "$(nproc)" O="$perfs/6.12" WERROR=0 \
        NO_JEVENTS=1 NO_LIBPYTHON=1 NO_LIBPERL=1 NO_SHELLCHECK=1 BUILD_BPF_SKEL=0 \
        "$perfs/6.12/perf"
    rm -rf "$source"
}

mkdir -p "$perfs"
install_6_3
build_6_12

status=0
for perf in perf "$perfs/6.3/bin/perf" "$perfs/6.12/perf"; do
    PERF=$perf python "$root/tests/compat/test_targets.py" "$@" || status=1
done
exit "$status"
