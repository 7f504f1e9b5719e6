# The commands that the README and the manual show in `console` blocks work as shown, in page
# order, and their links lead somewhere.

pages() { printf '%s\n' "$ROOT/README.md" "$ROOT"/docs/*.md; }

# A wrong answer or a failing kernel, status 1, may be what an example shows.
run_examples() {
    local command status
    while IFS= read -r command; do
        status=0
        bash -c "$command" >out 2>&1 </dev/null || status=$?
        ((status == 0)) || [[ $status == 1 && $command =~ warptutor\ (answer|run)\  ]] ||
            fail "$1: \`$command\` exits $status:"$'\n'"$(cat out)"
        echo "$command" >>"$ran"
    done < <(awk '/^```/ { on = $0 == "```console"; next } on && sub(/^\$ /, "")' "$1")
}

test_the_shown_commands_work() {
    local ran=$PWD/ran page
    PATH=$(dirname "$WARPTUTOR"):$PATH
    while IFS= read -r page; do
        mkdir "$(basename "$page")"
        (
            cd "$(basename "$page")"
            ln -s "$ROOT/kernels" "$ROOT/tests" .
            WARPTUTOR_HOME=$PWD/workspace run_examples "$page"
        )
    done < <(pages)
    (($(wc -l <"$ran") >= 30)) || fail "the manual has lost its examples"
}

test_links_lead_somewhere() {
    local page target
    while IFS= read -r page; do
        while IFS= read -r target; do
            [[ -e $(dirname "$page")/$target ]] || fail "$page links to $target, which is not there"
        done < <(grep -oE '\]\([^):#]+[)#]' "$page" | sed -E 's/^..|.$//g')
    done < <(pages)
}
