#include "app/weirctl/piped_feed.h"

#include "app/console.h"
#include "core/support/error_text.h"

#include <QFile>
#include <QTemporaryDir>

namespace weir::app {

constexpr const char *pipedName = "standard input";

Result<std::string> copyStandardInput(const QTemporaryDir &folder, const std::stop_token &stop)
{
    constexpr std::int64_t mostGibibytes = 4;
    QFile copy(folder.filePath(pipedName));
    const auto cannotCopy = [&] {
        return fail(ErrorKind::Storage,
                    "Cannot copy standard input to a temporary file: {}. TMPDIR names the folder, "
                    "or on Windows TMP.",
                    folder.isValid() ? errorTextOf(copy) : errorTextOf(folder));
    };
    if (!folder.isValid()
        || !copy.open(QFile::WriteOnly | QFile::Unbuffered, QFile::ReadOwner | QFile::WriteOwner))
        return cannotCopy();
    for (;;) {
        WEIR_ASSIGN(const std::string piece, readInput(stop));
        const qint64 size = std::ssize(piece);
        if (size == 0)
            return copy.fileName().toStdString();
        if (copy.pos() + size > mostGibibytes << 30)
            return fail(ErrorKind::BadInput,
                        "Standard input is over {} GiB. Save it as a file, and send that.",
                        mostGibibytes);
        if (copy.write(piece.data(), size) != size)
            return cannotCopy();
    }
}

void nameStandardInput(Error &error, const QTemporaryDir &folder)
{
    error.message = QString::fromStdString(error.message)
                        .replace(folder.filePath(pipedName), pipedName)
                        .toStdString();
}

} // namespace weir::app
