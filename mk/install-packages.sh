#!/bin/sh
# Installs those Debian packages in the given list that are missing.
set -eu
if ! command -v dpkg-query > /dev/null; then
    echo "This is not a Debian system: install your distribution's equivalents of $1." >&2
    exit 1
fi
missing=$(sed 's/#.*//' "$1" | xargs -n 1 | while read -r package; do
    dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' || echo "$package"
done)
[ -n "$missing" ] || exit 0
as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}
if [ "$(id -u)" != 0 ] && ! command -v sudo > /dev/null; then
    echo "Without root or sudo, ask for these packages: $(echo "$missing" | xargs)" >&2
    exit 1
fi
as_root apt-get update -qq
# shellcheck disable=SC2086 # one word a package
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
