#include "core/support/storage/folder.h"

#include <QDir>
#include <QFileInfo>
#include <QSaveFile>
#include <QSysInfo>

namespace weir::storage {

Result<> makeFolderFor(const std::string &filePath)
{
    const QString folder = QFileInfo(QString::fromStdString(filePath)).absolutePath();
    if (!QFileInfo::exists(folder))
        WEIR_TRY(makeFolderFor(folder.toStdString()));
    QDir().mkdir(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    if (!QFileInfo(folder).isDir())
        return fail(ErrorKind::Storage,
                    "Cannot create the folder {}. Check its permissions and the free space, or "
                    "choose another data folder with --data.",
                    folder.toStdString());
    return {};
}

Result<> writePrivately(const std::string &path, std::string_view bytes)
{
    WEIR_TRY(makeFolderFor(path));
    QSaveFile file(QString::fromStdString(path));
    if (!file.open(QFile::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)
        || file.write(bytes.data(), qint64(bytes.size())) < 0 || !file.commit())
        return fail(ErrorKind::Storage, "Cannot write {}: {}.", path,
                    file.errorString().toStdString());
    return {};
}

std::string operatorName()
{
    return (QFileInfo(QDir::homePath()).owner() + '@' + QSysInfo::machineHostName()).toStdString();
}

} // namespace weir::storage
