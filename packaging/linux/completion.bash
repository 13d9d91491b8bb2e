_weir() {
    mapfile -t COMPREPLY < <(compgen -W "$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "$2")
    # Options show only after a dash, so that file names can be completed.
    [[ $2 == -* ]] || mapfile -t COMPREPLY < <(printf '%s\n' "${COMPREPLY[@]}" | grep '^[^-]')
}
complete -o default -F _weir weir weirctl
