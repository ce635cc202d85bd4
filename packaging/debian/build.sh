#!/bin/sh
# build.sh STAGE VERSION OUTPUT: packs the tree in STAGE/debian/cperf as OUTPUT/cperf_*.deb.
set -eu
umask 022
if ! command -v dpkg-shlibdeps > /dev/null; then
    echo "make deb needs Debian's package dpkg-dev." >&2
    exit 1
fi
here=$(realpath "$(dirname "$0")") version=$2 output=$(realpath "$3")
cd "$1"
root=debian/cperf
doc=$root/usr/share/doc/cperf

{
    printf 'Source: cperf\nMaintainer: %s\n' "$MAINTAINER"
    cat "$here/control"
} > debian/control
cat > debian/changelog << END
cperf ($version) unstable; urgency=medium

  * Release $version.

 -- $MAINTAINER  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

install -m 644 debian/changelog "$here/copyright" $doc
install -D -m 644 "$here/lintian-overrides" $root/usr/share/lintian/overrides/cperf
gzip -9n $doc/changelog $root/usr/share/man/*/*
find $root/usr/bin $root/usr/libexec -type f ! -name decoders ! -name known-loops ! -name 'ld*' \
    -exec strip --strip-unneeded -R .comment {} +

mkdir $root/DEBIAN
(cd $root && find usr -type f | sort | xargs md5sum > DEBIAN/md5sums)
find $root/usr/bin $root/usr/libexec -type f ! -name 'ld*' -exec dpkg-shlibdeps {} +
dpkg-gencontrol -P$root
dpkg-deb --root-owner-group --build $root "$output"
