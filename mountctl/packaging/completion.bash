# Completion of cellfs(1) for bash, with the helpers of bash-completion.

_cellfs_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -P "${2-}" -- "${cur#"${2-}"}")
}

_cellfs() {
    local cur prev words cword
    _init_completion -n : || return

    if ((cword == 1)); then
        _cellfs_words "mount unmount status get incr cas load key escape backup check salvage
            --help --version"
        return
    fi

    case ${words[1]}:$prev:$cur in
    mount:-o:*)
        compopt -o nospace
        _cellfs_words "memory= sync ro allow_other gid= timeout= max_cell= drop_foreign" "${cur%"${cur##*,}"}"
        ;;
    mount:*:-*) _cellfs_words "-f -o --help" ;;
    escape:*:-*) _cellfs_words "--view --help" ;;
    *:*:-*) _cellfs_words --help ;;
    escape:*) ;;
    key:*)
        compopt -o nospace
        _cellfs_words "hash: reverse: newest-first:"
        ;;
    unmount:* | status:*) _cellfs_words "$(findmnt -lno TARGET -t fuse.cellfs)" ;;
    incr:* | cas:* | load:*) _filedir ;;
    *) _filedir -d ;;
    esac
}

complete -F _cellfs cellfs
