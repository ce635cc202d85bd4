# Bash completion for cperf. Commands, flags and values are read from cperf's own -help.

# _cperf_values CPERF HELP_OF_ONE_FLAG: prints the values to offer; fails if files are wanted.
_cperf_values() {
    local argument
    read -r _ argument _ <<< "$2"
    case $argument in
    FILE | DIR) return 1 ;;
    FORMAT) grep -owE 'text|json|csv|markdown' <<< "$2" ;;
    SOURCE) grep -owE 'auto|pmu|model' <<< "$2" ;;
    EVENT*)
        "$1" events 2> /dev/null | awk 'NR > 1 && /^[^ ]/ { print $1 }'
        [[ $argument != *,* ]] || grep -owE 'default|cache|branch|topdown|none' <<< "$2"
        ;;
    REV*) git for-each-ref --format='%(refname:short)' 2> /dev/null ;;
    *'|'*) tr '|' '\n' <<< "$argument" | grep -x '[a-z]*' ;;
    esac
    return 0
}

_cperf() {
    local cperf=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} help flag words
    COMPREPLY=()
    [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " != *' -- '* ]] || return 0
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $COMP_CWORD -gt 1 && $command == [a-z]* ]] || command=help
    help=$("$cperf" "$command" -help 2> /dev/null)
    previous=${previous/#--/-}
    flag=$(awk -v name="${previous/#-test./-}" \
        '!/^   / { inside = /^  -[^ ]+ [^ ]/ && $1 == name } inside' <<< "$help")

    if [[ $flag ]]; then
        words=$(_cperf_values "$cperf" "$flag") || return 0
        compopt +o default 2> /dev/null
    elif [[ $current == -* ]]; then
        words=$(awk '/^  -/ { print $1 }' <<< "$help")
        [[ $current != --* ]] || words=$(awk '{ print "-" $0 }' <<< "$words")
    elif [[ $COMP_CWORD == 1 || $previous == help ]]; then
        words=$(sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p' <<< "$help")
    elif [[ $COMP_CWORD == 2 ]]; then
        words=$(sed -n "/^Usage/,/^\$/s/^  cperf $command \([a-z][a-z]*\) .*/\1/p" <<< "$help")
    fi
    local last=${current##*,}
    last=${last##*..}
    mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "$words" -- "$last")
}

complete -o default -F _cperf cperf
