#!/usr/bin/env bash
# Runs the README's two commands in a minimal Debian 12 root that holds only a clone of HEAD.
# usage: scripts/fresh-machine.sh [MIRROR]    (default: the Debian mirror that apt uses here)
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

configured_mirror() {
    # shellcheck disable=SC2016 # the field is apt's, not the shell's
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

need fresh
mirror=${1:-$(configured_mirror)}
[ -n "$mirror" ] || die "apt knows no Debian mirror here: give one as the argument"

machine=$(mktemp -d -t perfdata-fresh.XXXXXX)
trap 'as_root rm -rf --one-file-system "$machine"' EXIT
say "making a Debian 12 root in $machine"
quietly as_root /usr/sbin/debootstrap --variant=minbase bookworm "$machine" "$mirror"
as_root chmod 755 "$machine"
as_root cp /etc/hosts "$machine/etc/hosts"
as_root git -c safe.directory="$root" clone --quiet --no-hardlinks "$root" "$machine/root/perfdata"

# The mounts live in a namespace of their own, so they are gone before the root is removed.
as_root unshare --mount --pid --fork --mount-proc="$machine/proc" chroot "$machine" \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} \
    sh -exc 'mount -t devpts devpts /dev/pts; cd /root/perfdata; ./dev run; ./dev test'
