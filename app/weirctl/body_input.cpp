#include "app/console.h"
#include "app/weirctl/command.h"
#include "core/support/error_text.h"

#include <QFile>

namespace weir::app {

Result<std::string> readBody(const std::string &path, const std::stop_token &stop)
{
    constexpr std::size_t largestMebibytes = 100;
    QFile file(QString::fromStdString(path));
    // In pieces, since a pipe does not tell its size.
    const auto read = [&]() -> Result<std::string> {
        if (path.empty())
            return readInput(stop);
        const bool isOpen = file.isOpen() || file.open(QFile::ReadOnly);
        const QByteArray piece = isOpen ? file.read(1 << 20) : QByteArray();
        if (file.error() != QFile::NoError)
            return fail(ErrorKind::BadInput, "Cannot read {}: {}.", path, errorTextOf(file));
        return piece.toStdString();
    };
    for (std::string body;;) {
        WEIR_ASSIGN(const std::string piece, read());
        if (piece.empty())
            return body;
        if (body.size() + piece.size() > largestMebibytes << 20)
            return fail(ErrorKind::BadInput, "The body from {} is over {} MiB.",
                        path.empty() ? "standard input" : path, largestMebibytes);
        body += piece;
    }
}

} // namespace weir::app
