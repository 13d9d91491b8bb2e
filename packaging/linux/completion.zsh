#compdef weir weirctl
compadd -- ${(f)"$($words[1] --complete $words[2,CURRENT-1])"} || _files
