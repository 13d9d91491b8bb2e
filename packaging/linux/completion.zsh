#compdef weir weirctl
local -a offers=(${(f)"$($words[1] --complete $words[2,CURRENT-1])"})
# Options show only after a dash, so that file names can be completed.
[[ $PREFIX == -* ]] || offers=(${offers:#-*})
compadd -a offers || _files
