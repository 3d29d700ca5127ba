#!/usr/bin/env bash
# Lints the GitHub workflows. Debian 12 has no actionlint, so it comes from conda-forge.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

PATH=$PATH:$root/build-tools/bin
if ! have program actionlint; then
    have program micromamba || die "please install actionlint, or micromamba to fetch it with"
    say "installing actionlint"
    quietly micromamba create --yes --prefix "$root/build-tools" \
        --override-channels --channel conda-forge actionlint
fi
cd "$root"
actionlint .github/workflows/*.yml
echo "the workflows are clean"
