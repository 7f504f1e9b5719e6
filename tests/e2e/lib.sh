# Assertions for the end-to-end tests.

warptutor() { "$WARPTUTOR" "$@"; }

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# exits STATUS COMMAND...: runs the command, leaving its output in ./out and ./err.
exits() {
    local want=$1 got=0
    shift
    "$@" >out 2>err || got=$?
    [[ $got == "$want" ]] || fail "$*: exit status $got, not $want"$'\n'"$(cat out err)"
}

# equal GOT WANT
equal() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }

# contains FILE TEXT
contains() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(cat "$1")"; }

# lacks FILE TEXT
lacks() {
    local status=0
    grep -qF -- "$2" "$1" || status=$?
    ((status != 0)) || fail "$1 holds '$2':"$'\n'"$(cat "$1")"
    ((status == 1)) || fail "$1 cannot be read"
}
