#include "app/weirctl/command.h"

#include <QFile>

namespace weir::app {

Result<std::string> readBody(const std::string &path)
{
    constexpr std::size_t largestMebibytes = 100;
    const std::string name = path.empty() ? "standard input" : path;
    QFile file(QFile::decodeName(path.c_str()));
    const bool isOpen =
        path.empty() ? file.open(stdin, QFile::ReadOnly) : file.open(QFile::ReadOnly);
    std::string body;
    // In pieces, since a pipe does not tell its size.
    for (QByteArray piece; isOpen && !(piece = file.read(1 << 20)).isEmpty();) {
        if (body.size() + std::size_t(piece.size()) > largestMebibytes << 20)
            return fail(ErrorKind::BadInput, "The body from {} is over {} MiB.", name,
                        largestMebibytes);
        body.append(piece.constData(), std::size_t(piece.size()));
    }
    if (!isOpen || file.error() != QFile::NoError)
        return fail(ErrorKind::BadInput, "Cannot read {}: {}.", name,
                    file.errorString().toStdString());
    return body;
}

} // namespace weir::app
