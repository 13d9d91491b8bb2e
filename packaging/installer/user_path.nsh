; Adds $INSTDIR\bin to the user's PATH, or removes it, and leaves the rest as it was.
; A PATH may be longer than NSIS's strings, which would cut it off, so it is edited in a buffer.
; There it has a semicolon at each end, and so has every entry.

!define PATH_BYTES 131072
!define HKEY_USER_POINTER -2147483647
!define AS_UNEXPANDED_TEXT 0x10000006
!define REG_EXPAND_SZ 2
!define VALUE_MISSING 2

!macro DefineEditUserPath prefix
; Takes "add" or "remove" in $R0.
Function ${prefix}EditUserPath
    IntOp $0 ${PATH_BYTES} * 2
    System::Alloc $0
    Pop $1
    IntPtrOp $2 $1 + 2
    System::Call 'kernel32::lstrcpyW(p r1, w ";")'
    System::Call 'advapi32::RegGetValueW(p ${HKEY_USER_POINTER}, w "Environment", w "Path", \
        i ${AS_UNEXPANDED_TEXT}, p 0, p r2, *i ${PATH_BYTES}) i .r0'
    ${If} $0 <> 0
    ${AndIf} $0 <> ${VALUE_MISSING}
        DetailPrint "The PATH cannot be read, and stays as it is."
        Goto done
    ${EndIf}
    System::Call 'kernel32::lstrlenW(p r2) i .r0'
    ${If} $0 > 0
        System::Call 'kernel32::lstrcatW(p r1, w ";")'
    ${EndIf}

    StrCpy $3 ";$INSTDIR\bin;"
    System::Call 'shlwapi::StrStrIW(p r1, w r3) p .r4'
    ${If} $R0 == "add"
    ${AndIf} $4 P= 0
        StrCpy $3 $3 "" 1
        ; Windows's own PATH ends in a semicolon, which stays at the end.
        IntOp $0 $0 * 2
        IntPtrOp $5 $1 + $0
        System::Call 'kernel32::lstrcmpW(p r5, w ";;") i .r0'
        ${If} $0 = 0
            System::Call 'kernel32::lstrcpyW(p r5, w ";")'
            StrCpy $3 "$3;"
        ${EndIf}
        System::Call 'kernel32::lstrcatW(p r1, w r3)'
    ${ElseIf} $R0 == "remove"
    ${AndIf} $4 P<> 0
        StrLen $0 "$INSTDIR\bin;"
        IntOp $0 $0 * 2
        IntPtrOp $5 $4 + $0
        System::Call 'kernel32::lstrlenW(p r5) i .r0'
        IntOp $0 $0 * 2
        IntOp $0 $0 + 2
        System::Call 'kernel32::RtlMoveMemory(p r4, p r5, p r0)'
    ${Else}
        Goto done
    ${EndIf}

    System::Call 'kernel32::lstrlenW(p r2) i .r0'
    ${If} $0 = 0
        DeleteRegValue HKCU Environment Path
    ${Else}
        IntOp $0 $0 * 2
        IntPtrOp $5 $1 + $0
        System::Call '*$5(&i2 0)' ; In place of the last semicolon.
        System::Call 'advapi32::RegSetKeyValueW(p ${HKEY_USER_POINTER}, w "Environment", w "Path", \
            i ${REG_EXPAND_SZ}, p r2, i r0)'
    ${EndIf}
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 STR:Environment /TIMEOUT=2000
done:
    System::Free $1
FunctionEnd
!macroend

!insertmacro DefineEditUserPath ""
!insertmacro DefineEditUserPath un.
