#!/usr/bin/env bash
# Measures how much of the library the tests reach. The program's own code is left out.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

need build test coverage
folder=$root/build-coverage
# Threads share the counters, so these must be atomic.
CC=gcc configure "$folder" -Dtests=enabled -Db_coverage=true -Doptimization=0 \
    -Dc_args=-fprofile-update=atomic
build "$folder"
find "$folder" -name '*.gcda' -delete
status=0
run_tests "$folder" --timeout-multiplier 10 --no-suite docs "$@" || status=$?

mkdir -p "$folder/html"
cd "$root"
gcovr --root . --filter src/ --exclude src/cli/ --print-summary --txt \
    --html-details "$folder/html/index.html" "$folder"
say "each line is shown in $folder/html/index.html"
exit "$status"
