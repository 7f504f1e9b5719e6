#compdef warptutor
# Commands, options and ids are read from the program itself.

local program=${~words[1]} command= at
local -a choices

for ((at = 2; at < CURRENT; at++)); do
    [[ -z $command || $command == course ]] || break
    [[ $words[at] == -* || $words[at-1] == --course ]] || command+=${command:+ }$words[at]
done
local previous=$words[CURRENT-1]
if [[ $PREFIX == --*=* ]]; then
    previous=${PREFIX%%=*}
    compset -P 1 '*='
fi

case $command/$previous/$PREFIX in
*/--course/* | */--out/*) ;;
/*/-*) choices=(--help --version --course --json) ;;
/* | course/*) choices=(${(f)"$($program $command --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"}) ;;
*/*/-*)
    choices=(${(f)"$($program $=command --help 2>/dev/null |
        sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\)[^ ]*  */\2:/p')"})
    ;;
lesson/lesson/* | show/show/* | answer/answer/* | */--lab/*)
    choices=(${(f)"$($program list --json 2>/dev/null |
        sed -n 's/^[[:space:]]*"id":[[:space:]]*"\(.*\)".*/\1/p')"})
    ;;
solve/solve/*)
    choices=(${(fu)"$($program $command --help |
        sed -n "s/^  warptutor $command \([a-z][a-z]*\).*/\1/p")"})
    ;;
esac

if (($#choices)); then
    _describe warptutor choices
else
    _files
fi
