#include "app/console.h"

#include "core/support/text.h"
#include "core/support/time.h"

#include <QProcess>

#include <cerrno>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace weir::app {

ConsoleSetup::ConsoleSetup() = default;
ConsoleSetup::~ConsoleSetup() = default;

void writeText(std::FILE *stream, std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stream);
}

bool hasKeyboard()
{
    return isatty(STDIN_FILENO) != 0;
}

bool hasScreen()
{
    return isatty(STDERR_FILENO) != 0;
}

Result<std::string> readInput(const std::stop_token &stop)
{
    std::string piece(1 << 16, '\0');
    for (;;) {
        WEIR_TRY(unlessStopped(stop));
        if (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 50) <= 0)
            continue;
        if (const ssize_t size = ::read(STDIN_FILENO, piece.data(), piece.size()); size >= 0) {
            piece.resize(size);
            return piece;
        }
        if (errno != EINTR && errno != EAGAIN)
            return fail(ErrorKind::BadInput, "Cannot read standard input: {}.",
                        qt_error_string().toStdString());
    }
}

void withoutEcho(const std::function<void()> &read)
{
    termios usual{};
    if (tcgetattr(STDIN_FILENO, &usual) != 0)
        return read();
    termios silent = usual;
    silent.c_lflag = (silent.c_lflag & ~tcflag_t(ECHO)) | ECHONL;
    tcsetattr(STDIN_FILENO, TCSANOW, &silent);
    read();
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
}

bool flushOutput()
{
    return std::fflush(stdout) == 0 || errno == EPIPE;
}

std::string shellWord(const std::string &text)
{
    if (matches(text, R"([\w./-]+)"))
        return text;
    return '\''
           + QByteArray::fromStdString(oneLine(text, 4096)).replace('\'', "'\\''").toStdString()
           + '\'';
}

bool hasDisplay()
{
    return !qEnvironmentVariableIsEmpty("DISPLAY")
           || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
}

void openInBrowser(const std::string &url)
{
    QProcess browser;
    // Without a display, xdg-open would start a text browser in this terminal.
    browser.setProgram(qEnvironmentVariable("BROWSER", hasDisplay() ? "xdg-open" : ""));
    browser.setArguments({QString::fromStdString(url)});
    browser.setStandardInputFile(QProcess::nullDevice());
    browser.setStandardOutputFile(QProcess::nullDevice());
    browser.setStandardErrorFile(QProcess::nullDevice());
    if (!browser.program().isEmpty())
        browser.startDetached();
}

} // namespace weir::app
