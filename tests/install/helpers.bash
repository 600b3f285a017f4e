# What the tests of both kinds of install share. Each file installs once, into its own sandbox.

load ../mount/helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

sandbox() {
    "$ROOT/tests/install/sandbox" "$BATS_FILE_TMPDIR/layers" "$@"
}

# in_sandbox [WRAPPER...]: runs the script on standard input there, with the mount tests' assertions.
in_sandbox() {
    { declare -f same contains eventually && cat; } >script
    sandbox "$@" timeout 50 bash -e script
}

# follow HEADING: runs the commands of that section of docs/install.md.
follow() {
    section install.md "$1" >section.md
    sandbox timeout 900 "$ROOT/tests/mount/check_page" section.md
}

# install_by HEADING: follows that section in a clone, and then deletes the clone.
install_by() {
    git clone -q "file://$ROOT" "$BATS_FILE_TMPDIR/clone"
    (cd "$BATS_FILE_TMPDIR/clone" && follow "$1")
    rm -rf "$BATS_FILE_TMPDIR/clone"
}

# Runs the examples of both man pages as an ordinary user, in a folder of that user's.
check_main_job() {
    local section printed
    for section in 1 7; do
        MANWIDTH=200 sandbox man --warnings "$section" cellfs >page 2>warnings
        same "$(cat warnings)" ""
        sed -n '/^EXAMPLES/,/^SEE ALSO/s/^  *//p' page >>examples
    done
    printed=$(sandbox sh -ec 'install -d -o nobody /srv/home; cd /srv/home
        setpriv --reuid nobody --regid nogroup --clear-groups bash -e' <examples)
    contains "$printed" $'1\nu1\tinfo:name\tAlice\t'
    contains "$printed" 'u1,34,Alice'
    contains "$printed" ',web1,1,0.72,0.72,0.72,'
}

# bash_completes WORD...: what bash offers for the last word, on one line.
bash_completes() {
    # shellcheck disable=SC2016 # for the inner shell
    sandbox bash -c '. /usr/share/bash-completion/bash_completion
        __load_completion cellfs
        compopt() { :; }
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*" COMP_POINT=${#COMP_LINE}
        _cellfs; echo "${COMPREPLY[*]}"' bash cellfs "$@"
}

# zsh_completes LINE: what the line becomes when a tab is typed after it.
zsh_completes() {
    # shellcheck disable=SC2016 # for the inner shell
    sandbox timeout 30 zsh -fc 'zmodload zsh/zpty
        zpty shell zsh -fi
        zpty -w shell "autoload compinit; compinit -uD; cellfs() print -r GOT: \$*."
        zpty -w shell "cellfs $1$2"
        zpty -r shell reply "*GOT: [a-z]*."
        print -r -- ${${reply##*GOT: }%.}' zsh "$1" $'\t'
}

check_completion() {
    same "$(bash_completes unm)" unmount
    same "$(bash_completes mount a b -o sync,al)" sync,allow_other
    same "$(zsh_completes unm)" unmount
    same "$(zsh_completes 'mount a b -o sync,al')" "mount a b -o sync,allow_other"
}

check_unit() {
    same "$(sandbox systemd-analyze verify cellfs@metrics.service 2>&1 && echo sound)" sound
}
