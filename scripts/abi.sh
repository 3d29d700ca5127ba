#!/usr/bin/env bash
# Compares the shared library with the baseline of each release in tests/released/.
# --renew first writes the baseline of the version in meson.build, unless it has one.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

need build test abi
build_debug
quietly python "$root/tests/abi/test_comparison.py"

compare() {
    python "$root/scripts/compare_abi.py" "$root/build-debug/src/libperfdata.so" \
        "$root/src/perfdata.h" "$@"
}

if [ $# -gt 0 ]; then
    version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build")
    mkdir -p "$root/tests/released/$version"
    compare "$root/tests/released/$version" "$@"
fi
for baseline in "$root"/tests/released/*/libperfdata.abi; do
    compare "$(dirname "$baseline")"
done
