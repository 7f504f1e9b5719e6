# Drives the TUI in a tmux server of the test's own, with real keys.

export LANG=C.UTF-8 CUDA_VISIBLE_DEVICES= VISUAL= EDITOR=false
unset LC_ALL LC_CTYPE NO_COLOR TMUX LINES COLUMNS
WINDOW= windows=0

mux() { tmux -u -S "$PWD/tmux.socket" -f /dev/null "$@"; }

# window COMMAND [WIDTH HEIGHT]: runs the command in a new terminal, which gets the keys from now on.
window() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    trap 'mux kill-server 2>/dev/null || true; eventually tutors_have_ended' EXIT
    WINDOW=w$((++windows))
    mux set -g status off \; set -g default-terminal screen-256color \; \
        new-session -d -s "$WINDOW" -x "${2:-80}" -y "${3:-24}" "$1"
}

tutors_have_ended() {
    local pid
    for pid in $(cat pids 2>/dev/null); do [[ ! -e /proc/$pid/exe ]] || return 1; done
}

# tutor [VARIABLE=VALUE...]: opens the tutor at $SIZE, leaving its process id in ./pid.
tutor() {
    local run="sh -c 'echo \$\$ >pid; echo \$\$ >>pids; exec \"\$0\" \"\$@\"' '$WARPTUTOR' ${OPTIONS:-}"
    # shellcheck disable=SC2086
    window "env $* $run; echo \"exit status \$?\"; exec cat" ${SIZE:-80 24}
}

# resume SCREEN ITEM [VARIABLE=VALUE...]: opens the tutor as if it had been left there.
resume() {
    mkdir -p "$WARPTUTOR_HOME"
    jq -n --arg screen "$1" --arg item "$2" \
        '{format: 1, tui: {"offered/student": true, "place/last": {screen: $screen, item: $item}}}' \
        >"$WARPTUTOR_HOME/progress.json"
    tutor "${@:3}"
    sees warptutor
}

keys() { mux send-keys -t "$WINDOW" "$@"; }
type_in() { mux send-keys -t "$WINDOW" -l -- "$1"; }
answer() { type_in "$1" && keys Enter; }
capture() { mux capture-pane -t "$WINDOW" -p "$@"; }
resize() { mux resize-window -t "$WINDOW" -x "$1" -y "$2"; }

# eventually COMMAND...: waits up to a minute for the command to succeed.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-60})) pause=0.01
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $*"$'\n'"$(capture)"
        sleep $pause
        pause=0.05
    done
}

shows() {
    capture >screen
    tr -s ' \n' ' ' <screen | grep -qF -- "$1"
}
hides() { ! shows "$1"; }

# sees TEXT...: waits for each, however it is spaced or wrapped, and leaves the screen in ./screen.
sees() {
    local text
    for text; do eventually shows "$text"; done
}

# back TEXT: presses Esc and waits for the text, so that the next key is not read as Alt.
back() { keys Escape && sees "$1"; }

# click TEXT: presses the mouse on the first place where the screen has the text.
click() {
    sees "$1"
    local row=0 line before
    while IFS= read -r line; do
        row=$((row + 1))
        [[ $line == *"$1"* ]] && break
    done <screen
    before=${line%%"$1"*}
    mouse 0 $((${#before} + 1)) $row
    mouse 3 $((${#before} + 1)) $row
}

# mouse BUTTON COLUMN ROW, in the encoding that the terminal's description asks for.
mouse() {
    if [[ $(TERM=screen-256color tput kmous) == *'<' ]]; then
        type_in "$(printf '\033[<%d;%d;%d%s' $(($1 == 3 ? 0 : $1)) "$2" "$3" "$( (($1 == 3)) && echo m || echo M)")"
    else
        keys -H 1b 5b 4d $(printf '%x ' $((32 + $1)) $((32 + $2)) $((32 + $3)))
    fi
}

# Whether the terminal is as a shell expects it: main screen, a cursor, no mouse, echo and lines.
restored() {
    [[ $(mux display -t "$WINDOW" -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}') == 010 ]] &&
        stty -a -F "$(mux display -t "$WINDOW" -p '#{pane_tty}')" | grep -q ' icanon .* echo '
}

stored() { jq -r ".answers$1" "$WARPTUTOR_HOME/answers.json"; }

# editor COMMANDS: writes ./editor, in which $1 is the file.
editor() {
    printf '#!/bin/sh\n%s\n' "$1" >editor
    chmod +x editor
}

# own_course: copies the built-in course to ./course, which the tutor then opens.
own_course() {
    mkdir course
    cp -r "$ROOT/course.json" "$ROOT/exercises" "$ROOT/kernels" course
    OPTIONS="--course course"
}

# edit_json FILE FILTER
edit_json() { jq "$2" "$1" >edited && mv edited "$1"; }
