for program in weir weirctl
    complete -c $program -a "($program --complete (commandline -opc))"
end
