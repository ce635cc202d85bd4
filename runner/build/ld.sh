#!/bin/sh
# Stands in for the linker. Where $CPERF_PADDING names a folder, it first links each program there
# three more times, with 16, 32 and 48 bytes before all code. Then it does the link that was asked.
set -f
name=${0##*/}
linker=
IFS=:
for folder in ${COMPILER_PATH-} $PATH; do
    case $folder in */libexec/cperf | */libexec/cperf/) continue ;; esac
    if [ -f "$folder/$name" ] && [ -x "$folder/$name" ]; then
        linker=$folder/$name
        break
    fi
done
unset IFS
if [ -z "$linker" ]; then
    echo "cannot find $name" >&2
    exit 1
fi

output=
previous=
for word; do
    [ "$previous" != -o ] || output=$word
    case $word in -r | -i | --relocatable | -shared | --shared | -Bshareable) exec "$linker" "$@" ;; esac
    previous=$word
done
if [ -z "$output" ] || [ ! -d "${CPERF_PADDING-}" ] ||
    ! links=$(mktemp -d "$CPERF_PADDING/XXXXXX"); then
    exec "$linker" "$@"
fi

# Linkers put .text.unlikely first, and "R" survives --gc-sections. Without the two notes, the
# program would get an executable stack and lose its marks for control-flow protection.
for bytes in 16 32 48; do
    as -o "$links/padding.o" <<END && "$linker" "$links/padding.o" "$@" -o "$links/$bytes"
.section .text.unlikely, "axR", @progbits
.p2align 4
.skip $bytes, 0xcc
.section .note.GNU-stack, "", @progbits
.section .note.gnu.property, "a", @note
.p2align 3
.long 4, 16, 5
.asciz "GNU"
.long 0xc0000002, 4, 3, 0
END
done > /dev/null 2>&1
"$linker" "$@" || exit
cp -- "$output" "$links/0" 2> /dev/null
exit 0
