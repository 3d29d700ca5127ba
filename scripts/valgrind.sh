#!/usr/bin/env bash
# Runs the C tests, `check` on the whole corpus, and a sample of each other command under valgrind.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

valgrind=(valgrind --quiet --error-exitcode=99 --leak-check=full --fair-sched=try)
folder=$root/build-debug

need build test valgrind
build_debug
run_c_tests "$folder" --wrapper "${valgrind[*]}"
same_results 90 "${valgrind[@]}" "$folder/src/perfdata"
