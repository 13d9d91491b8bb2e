#include "app/weirctl/piped_feed.h"

#include "core/support/time.h"

#include <QFile>
#include <QTemporaryDir>

#include <poll.h>
#include <unistd.h>

namespace weir::app {

constexpr const char *pipedName = "standard input";

Result<std::string> copyStandardInput(const QTemporaryDir &folder, const std::stop_token &stop)
{
    constexpr std::int64_t mostGibibytes = 4;
    QFile copy(folder.filePath(pipedName));
    const auto cannotCopy = [&] {
        return fail(ErrorKind::Storage,
                    "Cannot copy standard input to a temporary file: {}. TMPDIR names the folder.",
                    (folder.isValid() ? copy.errorString() : folder.errorString()).toStdString());
    };
    if (!folder.isValid()
        || !copy.open(QFile::WriteOnly | QFile::Unbuffered, QFile::ReadOwner | QFile::WriteOwner))
        return cannotCopy();
    std::vector<char> piece(1 << 16);
    for (;;) {
        WEIR_TRY(unlessStopped(stop));
        // A plain read would not return on Ctrl+C.
        if (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 50) <= 0)
            continue;
        const ssize_t size = ::read(STDIN_FILENO, piece.data(), piece.size());
        if (size == 0)
            return copy.fileName().toStdString();
        if (size < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (size < 0)
            return fail(ErrorKind::BadInput, "Cannot read standard input: {}.",
                        qt_error_string().toStdString());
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
