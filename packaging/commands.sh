#!/bin/sh
# commands.sh CPERF: prints the COMMANDS section of cperf(1), from what each command's -help says.
set -eu
overview=$("$1" -help)
commands=$(printf '%s\n' "$overview" | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
help=$(for command in ${commands:?}; do "$1" "$command" -help; done)
printf '%s\n' "$help" | awk -f "$(dirname "$0")/commands.awk"
