#include "app/console.h"

#include "core/support/text.h"
#include "core/support/time.h"

#include <QProcess>
#include <QRegularExpression>
#include <QThreadPool>

#include <bit>
#include <fcntl.h>
#include <future>
#include <io.h>
#include <optional>
#include <windows.h>

#include <mmsystem.h>
#include <shellapi.h>

namespace weir::app {
namespace {

/// Empty if it is no console. The C library's isatty also takes NUL for one.
std::optional<DWORD> consoleMode(DWORD stream)
{
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(stream), &mode) ? std::optional(mode) : std::nullopt;
}

/// False if it is no console.
bool writeToConsole(HANDLE target, std::string_view text)
{
    DWORD unused = 0;
    if (!GetConsoleMode(target, &unused))
        return false;
    const std::wstring wide = QString::fromUtf8(text).toStdWString();
    WriteConsoleW(target, wide.data(), DWORD(wide.size()), &unused, nullptr);
    return true;
}

/// The window's program has no console of its own.
bool writeToParentsConsole(std::string_view text)
{
    if (!AttachConsole(ATTACH_PARENT_PROCESS))
        return false;
    const HANDLE screen =
        CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                    nullptr, OPEN_EXISTING, 0, nullptr);
    const bool isWritten = writeToConsole(screen, text);
    CloseHandle(screen);
    FreeConsole(); // Closing that console would otherwise close the window.
    return isWritten;
}

Failure cannotRead()
{
    return fail(ErrorKind::BadInput, "Cannot read standard input: {}.",
                std::system_category().message(int(GetLastError())));
}

// Read as bytes, a console gives zeros for all but ASCII.
Result<std::string> readKeyboard()
{
    constexpr char endOfInput = 0x1A; // Ctrl+Z
    std::wstring line(8192, L'\0');
    DWORD size = 0;
    if (!ReadConsoleW(GetStdHandle(STD_INPUT_HANDLE), line.data(), DWORD(line.size()), &size,
                      nullptr))
        return cannotRead();
    if (size == 0) // Ctrl+C, whose stop may not have come yet.
        return fail(ErrorKind::Cancelled, "Stopped.");
    const std::string text = QString::fromWCharArray(line.data(), size).toStdString();
    return text.starts_with(endOfInput) ? "" : text;
}

Result<std::string> readStream()
{
    const HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    std::string piece(1 << 16, '\0');
    DWORD size = 0;
    // On a pipe, a read of nothing is a write of nothing, and not the end.
    do {
        if (!ReadFile(input, piece.data(), DWORD(piece.size()), &size, nullptr))
            return GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF
                       ? Result<std::string>("")
                       : cannotRead();
    } while (size == 0 && GetFileType(input) == FILE_TYPE_PIPE);
    piece.resize(size);
    return piece;
}

} // namespace

ConsoleSetup::ConsoleSetup()
{
    timeBeginPeriod(1); // Every wait would otherwise be rounded up to 16 ms.
    for (FILE *stream : {stdin, stdout, stderr})
        _setmode(_fileno(stream), _O_BINARY);
    const std::optional<DWORD> mode = consoleMode(STD_ERROR_HANDLE);
    if (mode)
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), *mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    m_undo = [mode] {
        std::fflush(stdout);
        if (mode)
            SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), *mode);
    };
}

ConsoleSetup::~ConsoleSetup()
{
    m_undo();
}

// The C library would hand a console one byte at a time, and hold back errors that go elsewhere.
void writeText(std::FILE *stream, std::string_view text)
{
    const std::intptr_t target = _get_osfhandle(_fileno(stream));
    if (target < 0
            ? writeToParentsConsole(text)
            : _isatty(_fileno(stream)) && writeToConsole(std::bit_cast<HANDLE>(target), text))
        return;
    std::fwrite(text.data(), 1, text.size(), stream);
    if (stream == stderr)
        std::fflush(stream);
}

bool hasKeyboard()
{
    return consoleMode(STD_INPUT_HANDLE).has_value();
}

bool hasScreen()
{
    return consoleMode(STD_ERROR_HANDLE).has_value();
}

// A pipe cannot be waited on, so the read is on another thread, which a stop leaves behind.
Result<std::string> readInput(const std::stop_token &stop)
{
    WEIR_TRY(unlessStopped(stop));
    static auto *const readers = new QThreadPool; // Deleting it would wait for that read.
    const auto read = std::make_shared<std::packaged_task<Result<std::string>()>>(
        hasKeyboard() ? readKeyboard : readStream);
    std::future<Result<std::string>> piece = read->get_future();
    readers->start([read] { (*read)(); });
    while (piece.wait_for(Milliseconds(50)) != std::future_status::ready) {
        if (stop.stop_requested())
            CancelIoEx(GetStdHandle(STD_INPUT_HANDLE), nullptr);
        WEIR_TRY(unlessStopped(stop));
    }
    return piece.get();
}

void withoutEcho(const std::function<void()> &read)
{
    const std::optional<DWORD> usual = consoleMode(STD_INPUT_HANDLE);
    if (!usual)
        return read();
    SetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), *usual & ~DWORD(ENABLE_ECHO_INPUT));
    read();
    SetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), *usual);
    writeText(stderr, "\n");
}

bool flushOutput()
{
    return std::fflush(stdout) == 0
           || GetFileType(GetStdHandle(STD_OUTPUT_HANDLE)) == FILE_TYPE_PIPE;
}

// Double quotes serve cmd.exe too, but only PowerShell's single ones keep everything as text.
std::string shellWord(const std::string &text)
{
    static const QRegularExpression special(R"([$`"%!“”„]|\\\z)");
    static const QRegularExpression singleQuote("(['‘’‚‛])");
    if (matches(text, R"([\w./\\][\w./\\:-]*)"))
        return text;
    QString word = QString::fromStdString(oneLine(text, 4096));
    return (word.contains(special) ? '\'' + word.replace(singleQuote, R"(\1\1)") + '\''
                                   : '"' + word + '"')
        .toStdString();
}

bool hasDisplay()
{
    return true;
}

void openInBrowser(const std::string &url)
{
    const QString page = QString::fromStdString(url);
    if (const QString browser = qEnvironmentVariable("BROWSER"); !browser.isEmpty())
        QProcess::startDetached(browser, {page});
    else
        ShellExecuteW(nullptr, L"open", page.toStdWString().c_str(), nullptr, nullptr,
                      SW_SHOWNORMAL);
}

} // namespace weir::app
