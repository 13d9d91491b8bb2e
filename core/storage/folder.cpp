#include "core/storage/folder.h"

#include <QDir>

namespace weir::storage {

Result<> makeFolderFor(const std::string &filePath)
{
    const QString folder = QFileInfo(QString::fromStdString(filePath)).absolutePath();
    QDir().mkpath(QFileInfo(folder).absolutePath());
    QDir().mkdir(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    if (!QFileInfo(folder).isDir())
        return fail(ErrorKind::Storage,
                    "Cannot create the folder {}. Check its permissions and the free space, or "
                    "choose another data folder with --data.",
                    folder.toStdString());
    return {};
}

} // namespace weir::storage
