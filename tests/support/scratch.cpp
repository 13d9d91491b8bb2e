#include "tests/support/scratch.h"

#include "core/support/storage/folder.h"
#include "tests/support/testing.h"

#include <QFile>

namespace weir::testing {

std::string Scratch::write(const std::string &name, std::string_view bytes) const
{
    must(storage::makeFolderFor(path(name)));
    QFile file(QString::fromStdString(path(name)));
    if (!file.open(QFile::WriteOnly) || file.write(bytes.data(), qint64(bytes.size())) < 0)
        giveUp("cannot write " + name);
    return path(name);
}

std::string Scratch::read(const std::string &name) const
{
    QFile file(QString::fromStdString(path(name)));
    if (!file.open(QFile::ReadOnly))
        giveUp("cannot read " + name);
    return file.readAll().toStdString();
}

ScratchHome::ScratchHome()
{
    for (const auto &[variable, folder] : {std::pair("XDG_STATE_HOME", "state"),
                                           {"XDG_CONFIG_HOME", "config"},
                                           {"XDG_DATA_HOME", "share"},
                                           {"LOCALAPPDATA", "local"}})
        qputenv(variable, QByteArray::fromStdString(path(folder)));
}

} // namespace weir::testing
