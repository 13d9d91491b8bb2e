#include "core/support/os/files.h"

#include "core/support/digest.h"
#include "core/support/text.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QScopeGuard>

#include <bit>
#include <io.h>
#include <windows.h>

#include <sddl.h>

// The standard library's files stop at 260 characters here, and tell time in whole seconds.
namespace weir::os {
namespace {

/// In this form no limit on its length applies. Nor do the rules on last dots and on devices, so
/// those are applied first. A device then has a path that leads nowhere.
std::wstring extended(const QString &path)
{
    const std::wstring given = QDir::toNativeSeparators(QDir(path).absolutePath()).toStdWString();
    std::wstring full(given.size() + MAX_PATH, L'\0');
    full.resize(GetFullPathNameW(given.c_str(), DWORD(full.size()), full.data(), nullptr));
    return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::wstring extended(const std::string &path)
{
    return extended(QString::fromStdString(path));
}

std::error_code lastError()
{
    return {int(GetLastError()), std::system_category()};
}

bool isInUse(const std::error_code &error)
{
    return error.value() == ERROR_SHARING_VIOLATION || error.value() == ERROR_ACCESS_DENIED;
}

// A virus scanner, or another Weir, has a file open for a moment and so forbids this.
std::error_code moveWhenFree(const std::wstring &from, const std::wstring &to, DWORD flags)
{
    const QDeadlineTimer deadline(std::chrono::seconds(3));
    while (!MoveFileExW(from.c_str(), to.c_str(), flags | MOVEFILE_WRITE_THROUGH)) {
        if (const std::error_code error = lastError(); !isInUse(error) || deadline.hasExpired())
            return error;
        Sleep(10);
    }
    return {};
}

bool isOnLocalDisk(const std::wstring &extendedPath)
{
    return GetDriveTypeW(extendedPath.substr(4, 3).c_str()) == DRIVE_FIXED;
}

/// The user's security identifier, as text.
std::wstring userSid()
{
    struct
    {
        TOKEN_USER user;
        BYTE sid[SECURITY_MAX_SID_SIZE];
    } token{};
    DWORD size = 0;
    wchar_t *text = nullptr;
    const auto release = qScopeGuard([&text] { LocalFree(text); });
    return GetTokenInformation(GetCurrentProcessToken(), TokenUser, &token, sizeof token, &size)
                   && ConvertSidToStringSidW(token.user.User.Sid, &text)
               ? text
               : L"";
}

/// They inherit nothing, and pass on full access for the user and for the system's own services.
PSECURITY_DESCRIPTOR privateRights()
{
    static PSECURITY_DESCRIPTOR rights = [] {
        const std::wstring text = L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + userSid() + L')';
        PSECURITY_DESCRIPTOR made = nullptr;
        ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &made,
                                                             nullptr);
        return made;
    }();
    return rights;
}

void copyRights(const std::wstring &from, const std::wstring &to)
{
    std::vector<BYTE> rights(1 << 17); // A list of rights has at most 64 KiB.
    DWORD size = 0;
    if (GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, rights.data(),
                         DWORD(rights.size()), &size))
        SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, rights.data());
}

QString targetOf(const QString &path)
{
    const QFileInfo file(path);
    return file.isSymbolicLink() ? file.symLinkTarget() : file.absoluteFilePath();
}

} // namespace

std::optional<FileStamp> FileStamp::of(const std::string &path)
{
    const QFileInfo file(QString::fromStdString(path));
    if (file.isSymLink() || !file.isFile())
        return std::nullopt;
    return FileStamp{FileTime(std::chrono::milliseconds(file.lastModified().toMSecsSinceEpoch())),
                     std::uintmax_t(file.size())};
}

// A share's server may have writers that it does not report. A copy can set every time of a file.
Writing Writing::of(const std::string &path)
{
    const std::wstring name = extended(path);
    const HANDLE file = CreateFileW(name.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                    nullptr, OPEN_EXISTING, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE)
        return {GetLastError() == ERROR_SHARING_VIOLATION ? std::optional(true) : std::nullopt};
    CloseHandle(file);
    return {isOnLocalDisk(name) ? std::optional(false) : std::nullopt};
}

std::vector<std::string> namesIn(const std::string &folder, std::error_code &error)
{
    std::vector<std::string> names;
    std::wstring pattern = extended(folder);
    pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
    WIN32_FIND_DATAW entry;
    const HANDLE search = FindFirstFileW(pattern.c_str(), &entry);
    for (bool isFound = search != INVALID_HANDLE_VALUE; isFound;
         isFound = FindNextFileW(search, &entry)) {
        if (const QString name = QString::fromWCharArray(entry.cFileName);
            name != "." && name != "..")
            names.push_back(name.toStdString());
    }
    error = lastError();
    if (search != INVALID_HANDLE_VALUE)
        FindClose(search);
    if (error.value() == ERROR_NO_MORE_FILES || error.value() == ERROR_FILE_NOT_FOUND
        || error.value() == ERROR_PATH_NOT_FOUND)
        error.clear();
    return names;
}

bool isNameTaken(const std::string &path)
{
    return GetFileAttributesW(extended(path).c_str()) != INVALID_FILE_ATTRIBUTES;
}

std::error_code createFolders(const std::string &path)
{
    if (QDir().mkpath(QString::fromStdString(path)))
        return {};
    return CreateDirectoryW(extended(path).c_str(), nullptr) ? std::error_code() : lastError();
}

std::error_code createPrivateFolder(const QString &path)
{
    SECURITY_ATTRIBUTES attributes{sizeof attributes, privateRights()};
    if (!privateRights())
        return {ERROR_INVALID_SECURITY_DESCR, std::system_category()};
    return CreateDirectoryW(extended(path).c_str(), &attributes) ? std::error_code() : lastError();
}

std::error_code renameWithoutLoss(const std::string &from, const std::string &to)
{
    return moveWhenFree(extended(from), extended(to), 0);
}

bool canRenameFoldersInUse()
{
    return false;
}

// A short one stays as it is, since errors quote it. SQLite adds endings of its own.
std::string extendedPath(const std::string &path)
{
    const std::wstring whole = extended(path);
    return whole.size() < 200 ? path : QString::fromStdWString(whole).toStdString();
}

int inUtf8Locale(const std::function<int()> &call)
{
    return call(); // Libraries keep names in UTF-16 here.
}

// QSaveFile would give up at once on a file that is open, so it only makes a draft.
ReplacingFile::ReplacingFile(const QString &path)
    : QSaveFile(QFileInfo(targetOf(path))
                    .dir()
                    .filePath(QString::fromStdString(".weir-" + toHex(randomBytes(8)) + ".tmp"))),
      m_path(path)
{}

// Qt's handle may not change rights. A volume that has none, such as a memory stick, is no error.
bool ReplacingFile::makePrivate()
{
    const HANDLE file =
        ReOpenFile(std::bit_cast<HANDLE>(_get_osfhandle(handle())), WRITE_DAC, 0, 0);
    if (file != INVALID_HANDLE_VALUE) {
        m_isPrivate = SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, privateRights());
        CloseHandle(file);
    }
    return true;
}

bool ReplacingFile::replace()
{
    // What follows a colon would name a hidden stream of another file.
    if (const QFileInfo file(m_path); file.isDir() || file.fileName().contains(':')) {
        setErrorString(file.isDir() ? "it is a folder" : "a file's name cannot hold a colon");
        return false;
    }
    if (!commit())
        return false;
    const std::wstring draft = extended(fileName());
    const std::wstring target = extended(targetOf(m_path));
    if (!m_isPrivate)
        copyRights(target, draft);
    const std::error_code error = moveWhenFree(draft, target, MOVEFILE_REPLACE_EXISTING);
    if (!error)
        return true;
    QFile::remove(fileName());
    setErrorString(isInUse(error) ? "it is open in another program, or is read-only"
                                  : QString::fromStdString(error.message()));
    return false;
}

} // namespace weir::os
