# make install, uninstall and dist, and the scripts that set a machine up.

make_here() {
    MAKEFLAGS= make -s -C "$ROOT" BUILD="$(realpath --relative-to "$ROOT" "${WARPTUTOR%/*}")" "$@"
}

listed() { warptutor "$@" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'; }

# One a line, as "run" or "course check".
commands() { listed | grep -vx course && listed course | sed 's/^/course /'; }
options_of() { warptutor $1 --help | grep -E '^  -' | grep -oE -- ' --[a-z-]+' | grep -v help; }

# A program named $1 that only records its arguments, and then runs $2.
fake() {
    mkdir -p fakes
    printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$PWD" "${2:-}" >"fakes/$1"
    chmod +x "fakes/$1"
}

test_an_installed_copy_works_and_uninstalls_whole() {
    (umask 077 && make_here install DESTDIR="$PWD/a stage" PREFIX=/opt/w >/dev/null)
    equal "$(find "a stage/opt/w" ! -perm -004)" ""
    exits 0 "a stage/opt/w/bin/warptutor" run "a stage/opt/w/share/warptutor/kernels/gemm/gemm-naive.cu" \
        --shape 3x4x5
    exits 0 "a stage/opt/w/bin/warptutor" exec "$ROOT/tests/cases/programs/hello.cu"
    mkdir "a stage/opt/w/share/warptutor/cuda"
    make_here uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/w
    equal "$(find "a stage" ! -type d)" ""
    [[ -d "a stage/opt/w/share/warptutor/cuda" ]] || fail "the fetched compiler was removed"
}

test_install_leaves_a_source_tree_in_its_way_alone() {
    mkdir -p share/warptutor/exercises
    touch share/warptutor/Makefile share/warptutor/exercises/mine.json
    exits 2 make_here install PREFIX="$PWD"
    [[ -f share/warptutor/exercises/mine.json ]] || fail "the source tree lost a file"
}

test_the_tarball_runs_where_it_is_unpacked() {
    command -v dpkg-query >/dev/null || skip "make dist needs dpkg"
    local tarball
    tarball=$(make_here dist | sed -n 's/^Wrote //p')
    (cd "$ROOT" && tar -xzf "$tarball" -C "$OLDPWD")
    mv warptutor-* "moved here"
    equal "$(find "moved here" -iname '*nvrtc*' -o -name 'libcu*')" ""
    ldd "moved here/bin/warptutor" | grep '=>' | grep -v 'moved here' >system || true
    equal "$(grep -vE 'lib(c|m|dl|rt|pthread)\.so' system)" ""
    [[ -s "moved here/share/doc/warptutor/licences/libcjson1.txt" ]] || fail "a licence is missing"
    # RHEL 9 has glibc 2.34. Headers from glibc 2.38 on make any program need that version.
    local built_with
    built_with=$(getconf GNU_LIBC_VERSION)
    ((${built_with##*.} >= 38)) ||
        contains "moved here/share/doc/warptutor/licences/README" "glibc 2.34 or later"
    exits 0 "moved here/bin/warptutor" run "$ROOT/tests/cases/gemm/right/tiled16.cu" --shape 3x4x5
    ldd "moved here/lib/warptutor/libwarptutor-cuda.so" | grep '=>' | grep -v 'moved here' >system || true
    equal "$(grep -vE 'lib(c|m|dl|rt|pthread)\.so' system)" ""
    exits 0 "moved here/bin/warptutor" exec "$ROOT/tests/cases/programs/hello.cu"
}

test_the_man_page_and_bash_completion_have_every_command_and_option() {
    sh "$ROOT/scripts/make-man-page" "$WARPTUTOR" "$ROOT/packaging/warptutor.1.in" |
        sed 's/\\-/-/g' >page
    . "$ROOT/packaging/completion.bash"
    offers() {
        COMP_WORDS=("$WARPTUTOR" "$@") COMP_CWORD=$#
        _warptutor
        printf '%s\n' "${COMPREPLY[@]}" >offered
    }
    commands | while read -r command; do
        offers $(sed 's/[a-z]*$//' <<<"$command") ""
        contains offered "${command#* }"
        sed -n "/^.SS $command\$/,/^.S[SH] /p" page >section
        offers --course . $command --
        for option in $(options_of "$command"); do
            contains section "$option"
            contains offered "$option"
        done
    done
    offers run --lab = gemm-t
    contains offered gemm-tiled
    offers solve occ
    equal "$(cat offered)" occupancy
    offers run ""
    equal "$(cat offered)" ""
}

test_zsh_completion_has_every_command_and_option() {
    command -v zsh >/dev/null || skip "zsh is not installed"
    offers() {
        zsh -fc '_describe() { print -l -- ${(P)2} }; _files() { print FILES }; compset() { }
            _warptutor() { . $ROOT/packaging/completion.zsh }
            words=("$@") CURRENT=$#; PREFIX=$words[-1]; _warptutor' zsh "$WARPTUTOR" "$@" >offered
    }
    commands | while read -r command; do
        offers $(sed 's/[a-z]*$//' <<<"$command") ""
        contains offered "${command#* }:"
        offers $command --
        for option in $(options_of "$command"); do contains offered "$option:"; done
    done
    offers show ""
    contains offered gemm-work
    offers run ""
    equal "$(cat offered)" FILES
}

test_setup_names_what_is_missing_and_uses_sudo_only_then() {
    fake id "echo 1000"
    fake sudo
    fake apt-get
    fake pkg-config '[ "$2" != md4c ]'
    PATH=$PWD/fakes:$PATH exits 0 sh "$ROOT/scripts/setup" build
    equal "$(cat out)" "Installing with sudo apt-get: libmd4c-dev"
    grep -q '^sudo .* install .* libmd4c-dev$' calls || fail "$(cat calls)"
    rm calls
    fake pkg-config
    PATH=$PWD/fakes:$PATH exits 0 sh "$ROOT/scripts/setup" build
    lacks calls sudo
}

test_a_failed_fetch_leaves_the_compiler_that_was_there() {
    mkdir -p cuda/nvidia
    echo "older wheels" >cuda/nvidia/wheels
    fake python3 '[ "$3" = --version ]'
    PATH=$PWD/fakes:$PATH WARPTUTOR_CUDA=$PWD/cuda exits 1 sh "$ROOT/scripts/fetch-cuda"
    contains calls nvidia-cuda-nvrtc==13.0.88
    equal "$(find cuda -mindepth 1 | sort | xargs)" "cuda/nvidia cuda/nvidia/wheels"
}
