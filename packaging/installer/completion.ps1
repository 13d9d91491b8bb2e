# With nothing to offer, PowerShell offers files. Options show only after a dash.
Register-ArgumentCompleter -Native -CommandName weir, weir.exe, weirctl, weirctl.exe -ScriptBlock {
    param($word, $command, $cursor)
    $program, $typed = @($command.CommandElements |
        Where-Object { $_.Extent.EndOffset -lt $cursor } |
        ForEach-Object { $_.Extent.Text.Trim('''"') })
    & $program --complete $typed |
        Where-Object { $_.StartsWith($word, 'OrdinalIgnoreCase') } |
        Where-Object { $word.StartsWith('-') -or -not $_.StartsWith('-') } |
        ForEach-Object { [Management.Automation.CompletionResult]::new($_) }
}
