; packaging/windows defines VERSION, ICON and OUTPUT; FILES, the folder to install; and REMOVALS, a
; script that deletes just those files.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include user_path.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Weir"
!define IN_USE_STATUS 3

Name Weir
BrandingText "Weir ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Weir"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey FileDescription "Weir installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "The Weir maintainers. GNU General Public License, version 3."
VIAddVersionKey ProductName Weir
VIAddVersionKey ProductVersion "${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_LICENSEPAGE_BUTTON "$(^NextBtn)"
!define MUI_PAGE_HEADER_TEXT "Weir ${VERSION}"
!define MUI_PAGE_HEADER_SUBTEXT "An operations console for Azure Service Bus and RabbitMQ."
!define MUI_LICENSEPAGE_TEXT_TOP "Weir is free software, under this licence."
!define MUI_LICENSEPAGE_TEXT_BOTTOM \
    "The licences of its libraries and fonts are installed in share\doc\weir\notices."
!insertmacro MUI_PAGE_LICENSE "${FILES}/LICENSE.txt"
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PICTURE}"
!define MUI_WELCOMEFINISHPAGE_BITMAP_STRETCH AspectFitHeight
!define MUI_FINISHPAGE_TITLE "Weir is installed"
!define MUI_FINISHPAGE_TEXT "It is in the Start menu, and has a demo that needs no account.$\r$\n$\r$\n\
    To use weirctl, open a new terminal."
!define MUI_FINISHPAGE_RUN "$INSTDIR\bin\weir.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Open Weir"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the programs. Your data stays in $LOCALAPPDATA\Weir."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that runs cannot be replaced, and an engine is not for an installer to stop.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
                "${program} is running, or may not be changed. Close it, and try again." /SD IDCANCEL IDCANCEL`
            SetErrorLevel ${IN_USE_STATUS}
            Abort "Nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

!macro WaitUntilUnused folder
    !insertmacro WaitUntilClosed "${folder}\bin\weir.exe"
    !insertmacro WaitUntilClosed "${folder}\bin\weirctl.exe"
!macroend

Section "Weir and weirctl"
    SectionIn RO
    !insertmacro WaitUntilUnused $INSTDIR
    ; Before the old programs go.
    CreateDirectory "$INSTDIR\bin"
    ClearErrors
    FileOpen $0 "$INSTDIR\bin\trial.tmp" w
    ${If} ${Errors}
        Abort "Cannot write in $INSTDIR. Nothing was changed."
    ${EndIf}
    FileClose $0
    Delete "$INSTDIR\bin\trial.tmp"
    ReadRegStr $1 HKCU "${ENTRY}" InstallLocation
    ${If} $1 != ""
    ${AndIf} ${FileExists} "$1\uninstall.exe"
        !insertmacro WaitUntilUnused $1
        ExecWait '"$1\uninstall.exe" /S /UPGRADE _?=$1'
        Delete "$1\uninstall.exe"
        RMDir $1
    ${EndIf}

    SetOutPath $INSTDIR
    File /r "${FILES}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    SetOutPath $PROFILE ; Where the window starts, and so its file dialogs.
    CreateShortcut "$SMPROGRAMS\Weir.lnk" "$INSTDIR\bin\weir.exe"

    WriteRegStr HKCU "${ENTRY}" DisplayName Weir
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\bin\weir.exe"
    WriteRegStr HKCU "${ENTRY}" Publisher "The Weir maintainers"
    WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
    WriteRegDWORD HKCU "${ENTRY}" IsOnPath 0
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize $0
SectionEnd

Section "Put weirctl on the PATH" PathSection
    StrCpy $R0 add
    Call EditUserPath
    WriteRegDWORD HKCU "${ENTRY}" IsOnPath 1
SectionEnd

Function .onInit
    ; Earlier ones do not give a program its arguments in UTF-8.
    ${IfNot} ${AtLeastBuild} 18362
        MessageBox MB_ICONSTOP "Weir needs Windows 10 version 1903, Windows Server 2022, or later." /SD IDOK
        Abort
    ${EndIf}
    ReadRegDWORD $1 HKCU "${ENTRY}" IsOnPath
    ClearErrors
    ${GetOptions} $CMDLINE /NOPATH $0
    ${IfNot} ${Errors}
    ${OrIf} $1 == 0
        !insertmacro UnselectSection ${PathSection}
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro WaitUntilUnused $INSTDIR
    !include "${REMOVALS}"
    StrCpy $R0 remove
    Call un.EditUserPath
    ClearErrors
    ${GetOptions} $CMDLINE /UPGRADE $0
    ${If} ${Errors} ; An upgrade keeps the shortcut, which may be pinned.
        Delete "$SMPROGRAMS\Weir.lnk"
        DeleteRegKey HKCU "${ENTRY}"
    ${EndIf}
    Delete "$INSTDIR\uninstall.exe"
    RMDir $INSTDIR
SectionEnd
