#include "tests/support/system.h"

#include "tests/support/desk.h"
#include "tests/support/testing.h"

#include <QAbstractSocket>
#include <QFileInfo>
#include <QScopeGuard>

#include <winsock2.h>

#include <aclapi.h>

namespace weir::testing {
namespace {

// A program that has only just started may not have it yet.
void setRequestEvent(const wchar_t *request, qint64 process)
{
    const std::wstring name = L"Global\\Weir." + (request + (L'.' + std::to_wstring(process)));
    HANDLE event = nullptr;
    waitUntil([&] {
        event = OpenEventW(EVENT_MODIFY_STATE, FALSE, name.c_str());
        return event || !isAlive(process);
    });
    SetEvent(event);
    CloseHandle(event);
}

} // namespace

bool isWindows()
{
    return true;
}

void startOnLinux(QProcess &process, const QString &program, const QStringList &arguments)
{
    const QString relay = QString::fromStdString(inSource("tests/support/outside_wine.py"));
    process.start("python3", QStringList{relay, program} + arguments);
}

void limitFileSize(QProcess &, std::uint64_t)
{
    giveUp("Windows has no limit on the size of a process's files");
}

std::string makePipe(const std::string &)
{
    giveUp("Windows has no pipes among its files");
}

void suspend(qint64)
{
    giveUp("Windows has no SIGSTOP");
}

void resume(qint64) {}

void askToStop(qint64 process)
{
    setRequestEvent(L"Stop", process);
}

void askToReload(qint64 process)
{
    setRequestEvent(L"Reload", process);
}

bool isAlive(qint64 process)
{
    const HANDLE handle = OpenProcess(SYNCHRONIZE, FALSE, DWORD(process));
    const bool runs = handle && WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
    CloseHandle(handle);
    return runs;
}

void shutDownWriting(const QAbstractSocket &socket)
{
    shutdown(SOCKET(socket.socketDescriptor()), SD_SEND);
}

bool isPrivate(const std::string &path)
{
    const std::wstring name = QString::fromStdString(path).toStdWString();
    ACL *rights = nullptr;
    PSECURITY_DESCRIPTOR whole = nullptr;
    GetNamedSecurityInfoW(name.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                          &rights, nullptr, &whole);
    const auto release = qScopeGuard([whole] { LocalFree(whole); });
    void *right = nullptr;
    for (DWORD i = 0; rights && GetAce(rights, i, &right); ++i) {
        auto &allowed = *static_cast<ACCESS_ALLOWED_ACE *>(right);
        for (const auto others : {WinWorldSid, WinBuiltinUsersSid, WinAuthenticatedUserSid}) {
            if (allowed.Header.AceType == ACCESS_ALLOWED_ACE_TYPE
                && IsWellKnownSid(&allowed.SidStart, others))
                return false;
        }
    }
    return rights != nullptr;
}

} // namespace weir::testing
