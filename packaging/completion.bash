# bash completion for warptutor. Commands, options and ids are read from the program itself.

_warptutor_ids() {
    "$1" list --json 2>/dev/null | sed -n 's/^[[:space:]]*"id":[[:space:]]*"\(.*\)".*/\1/p'
}

# _warptutor_words PROGRAM COMMAND PREVIOUS CURRENT: what may come next; nothing for a file name.
# COMMAND may be two words, as "course check".
_warptutor_words() {
    case $2/$3/$4 in
    */--course/* | */--out/*) ;;
    /*/-*) echo --help --version --course --json ;;
    /* | course/*) "$1" $2 --help | sed -n 's/^  \([a-z]*\) .*/\1/p' ;;
    */*/-*) "$1" $2 --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' ;;
    lesson/lesson/* | show/show/* | answer/answer/* | */--lab/*) _warptutor_ids "$1" ;;
    solve/solve/*) "$1" solve --help | sed -n 's/^  warptutor solve \([a-z]*\).*/\1/p' ;;
    esac 2>/dev/null
}

_warptutor() {
    local program=${COMP_WORDS[0]/#\~/$HOME} command= at
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    # bash splits --lab=ID into three words.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    for ((at = 1; at < COMP_CWORD; at++)); do
        [[ -z $command || $command == course ]] || break
        case ${COMP_WORDS[at - 1]}/${COMP_WORDS[at]} in
        --course/* | =/* | */-*) ;;
        *) command+=${command:+ }${COMP_WORDS[at]} ;;
        esac
    done
    mapfile -t COMPREPLY < <(_warptutor_words "$program" "$command" "$previous" "$current" |
        tr ' ' '\n' | awk -v start="$current" 'NF && substr($0, 1, length(start)) == start')
}

complete -o default -F _warptutor warptutor
