#!/usr/bin/env bash
# Compares the shared library with the released ABI in tests/abi/; --renew replaces that baseline.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

need build test abi
build_debug
quietly python "$root/tests/abi/test_comparison.py"
python "$root/scripts/compare_abi.py" "$@" \
    "$root/build-debug/src/libperfdata.so" "$root/src/perfdata.h" "$root/tests/abi"
