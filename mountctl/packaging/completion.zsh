#compdef cellfs

_cellfs_mounts() {
    compadd "$@" -- ${(f)"$(findmnt -lno TARGET -t fuse.cellfs)"}
}

_cellfs_mount_options() {
    _values -s , option \
        'memory[the memory budget]:size' \
        'sync[sync the log before each write returns]' \
        'ro[read only]' \
        'allow_other[let other users in]' \
        'timeout[how long to try an HBase gateway]:duration' \
        'max_cell[the largest cell that HBase takes]:size' \
        'drop_foreign[allow dropping HBase tables made by other clients]' \
        'gid[the group that may write]:group id'
}

if ((CURRENT == 2)); then
    local -a subcommands=(
        'mount:mount a store or an HBase cluster'
        'unmount:sync and unmount'
        'status:summarise a mount'
        'get:print rows'
        'incr:add to a counter'
        'cas:change a cell if it holds a given value'
        'load:copy a file in, with a progress bar'
        'key:build a row key'
        'escape:print the name for a key'
        'backup:copy a mounted store'
        'check:verify every checksum'
        'salvage:copy what is readable'
        '--help:list the commands'
        '--version:print the version'
    )
    _describe command subcommands
    return
fi

shift words
((CURRENT--))
case $words[1] in
mount)
    _arguments '-f[stay in the foreground]' '*-o[options]:option:_cellfs_mount_options' \
        ':store:_directories' ':mount point:_directories'
    ;;
unmount | status) _arguments ':mount point:_cellfs_mounts' ;;
get) _arguments ':table:_directories' '*:row' ;;
incr) _arguments ':cell:_files' '::amount' ;;
cas) _arguments ':cell:_files' ':old value' ':new value' ;;
load) _arguments ':file:_files' ':destination:_files' ;;
key) compadd -S '' hash: reverse: newest-first: ;;
escape) _arguments '--view[for the value of a view]' ':text' ;;
backup) _arguments ':mount point:_cellfs_mounts' ':destination:_directories' ;;
check) _arguments ':store:_directories' ;;
salvage) _arguments ':store:_directories' ':destination:_directories' ;;
esac
