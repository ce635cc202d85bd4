#!/bin/sh
# Unpacks Debian 12's arm64 kernel, busybox and cperf's libraries into DIR. It needs neither root
# nor a foreign architecture in dpkg, because apt keeps all its state in DIR.
set -eu
mkdir -p "$1/lists/partial" "$1/debs" "$1/root"
dir=$(realpath "$1")
: > "$dir/status"

arm64() {
    tool=$1
    shift
    "$tool" -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oAPT::Sandbox::User="$(id -un)" \
        -oDir::State::Lists="$dir/lists" -oDir::State::status="$dir/status" -oDir::Cache="$dir" "$@"
}

cd "$dir/debs"
arm64 apt-get update
kernel=$(arm64 apt-cache depends linux-image-cloud-arm64 | awk '/Depends:/ { print $2; exit }')
arm64 apt-get download "$kernel" busybox-static \
    libpfm4-dev libpfm4 libdw-dev libdw1 libelf-dev libelf1 liblzma5 libbz2-1.0 libzstd1 \
    zlib1g-dev zlib1g libprotobuf-c-dev libprotobuf-c1 libpcre2-dev libpcre2-8-0 \
    libzydis-dev libzydis4.0 libzycore1.4 libiberty-dev libjansson-dev libjansson4
for package in busybox*.deb lib*.deb zlib*.deb; do
    dpkg -x "$package" "$dir/root"
done
dpkg --fsys-tarfile linux-image*.deb | tar -xO --wildcards './boot/vmlinuz-*' > "$dir/kernel.part"
cd "$dir"
rm -r debs lists status
mv kernel.part kernel
