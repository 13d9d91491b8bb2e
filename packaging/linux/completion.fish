# Fails if there is nothing to offer, and fish then offers files. Options show only after a dash.
function __weir_words
    set -l typed (commandline -opc)
    set -l words ($typed[1] --complete $typed[2..-1])
    if string match -q -- '-*' (commandline -ct)
        string match -- '-*' $words
    else
        string match -r -- '^[^-].*' $words
    end
end

complete -c weir -c weirctl -f -n '__weir_words >/dev/null' -a '(__weir_words)'
