#include "core/support/storage/folder.h"

#include "core/support/digest.h"
#include "core/support/error_text.h"
#include "core/support/os/files.h"
#include "core/support/os/user.h"
#include "core/support/text.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QSysInfo>

namespace weir::storage {

Result<> makeFolderFor(const std::string &filePath)
{
    const QString folder = QFileInfo(QString::fromStdString(filePath)).absolutePath();
    if (QFileInfo(folder).isDir())
        return {};
    // A drive or a share that is missing has nothing above it.
    const bool isRoot = QFileInfo(folder).absolutePath() == folder;
    if (!isRoot)
        WEIR_TRY(makeFolderFor(folder.toStdString()));
    const std::error_code error = os::createPrivateFolder(folder);
    if (QFileInfo(folder).isDir()) // Another process may have been first.
        return {};
    return fail(
        ErrorKind::Storage,
        "Cannot create the folder {}: {}. If it is for Weir's data, --data chooses another.",
        folder.toStdString(), isRoot ? "there is no such drive or share" : error.message());
}

Result<> writePrivately(const std::string &path, std::string_view bytes)
{
    WEIR_TRY(makeFolderFor(path));
    os::ReplacingFile file(QString::fromStdString(path));
    if (!file.open(QFile::WriteOnly) || !file.makePrivate()
        || file.write(bytes.data(), qint64(bytes.size())) < 0 || !file.replace())
        return fail(ErrorKind::Storage, "Cannot write {}: {}.", path, errorTextOf(file));
    return {};
}

std::string legalFileName(const std::string &name)
{
    constexpr std::size_t longest = 200;
    // Windows takes no notice of case or of a last dot, and keeps some names for devices.
    static const QRegularExpression illegal(
        R"(%[0-9A-F]{2}(*SKIP)(*FAIL)|[A-Z]|\.\z|\A(?=(con|prn|aux|nul|com\d|lpt\d)(\.|\z)).)");
    QString text = QString::fromStdString(name);
    for (qsizetype at = text.indexOf(illegal); at >= 0; at = text.indexOf(illegal, at + 3))
        text.replace(at, 1, QString::asprintf("%%%02X", text[at].unicode()));
    const std::string legal = text.toStdString();
    return legal.size() <= longest ? legal
                                   : legal.substr(0, 100) + '~' + toHex(Digest::of(name).view());
}

std::string legalPath(const std::string &folder, const std::string &name)
{
    const std::string legal = legalFileName(name);
    std::error_code unreadable;
    // Earlier releases used the name as it is, and what they stored stays where it is.
    const bool isKept =
        legal == name || std::ranges::count(os::namesIn(folder, unreadable), name) > 0;
    return folder + '/' + (isKept ? name : legal);
}

std::string operatorName()
{
    return (os::userName() + '@' + QSysInfo::machineHostName()).toStdString();
}

} // namespace weir::storage
