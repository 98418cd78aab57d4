# Completion for plimsoll in fish. The commands and flags come from its help.

function __plimsoll_flags
    set -l words (commandline -opc)
    string match -q -- '-*' (commandline -ct); or return
    $words[1] $words[2] --help 2>/dev/null | string replace -rf '^  (-.,)?(--[a-z-]+).*' '$2'
end

complete -c plimsoll -n __fish_use_subcommand -f \
    -a "(plimsoll --help | string replace -rf '^  ([a-z-]+)  +(.*)' '\$1\t\$2')"
complete -c plimsoll -n 'not __fish_use_subcommand' -a '(__plimsoll_flags)'
complete -c plimsoll -s o -l output -x -a 'json yaml'
complete -c plimsoll -n '__fish_seen_subcommand_from report' -s o -l output -x -a 'html csv markdown'
complete -c plimsoll -n '__fish_seen_subcommand_from completion' -f -a 'bash zsh fish'
