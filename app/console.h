#pragma once

#include "core/support/result.h"

#include <cstdio>
#include <functional>
#include <stop_token>

// What the standard streams and the desktop do differently on each system.
namespace weir::app {

/// While it lives, the standard streams carry bytes unchanged, and the terminal that started the
/// program obeys escape sequences.
class ConsoleSetup
{
public:
    ConsoleSetup();
    ConsoleSetup(const ConsoleSetup &) = delete;
    ConsoleSetup &operator=(const ConsoleSetup &) = delete;
    ~ConsoleSetup();

private:
    std::function<void()> m_undo;
};

/// To `stdout` or `stderr`, in UTF-8. A failure shows in `ferror`.
void writeText(std::FILE *stream, std::string_view text);

bool hasKeyboard();
/// Whether standard error goes to a terminal.
bool hasScreen();

/// The next bytes of standard input, and none at its end. Unlike a plain read, it returns on a
/// stop.
Result<std::string> readInput(const std::stop_token &stop);
/// What is typed meanwhile does not show.
void withoutEcho(const std::function<void()> &read);
/// False if results were lost, other than to a reader that has left.
bool flushOutput();

/// As one word of a command that is shown to be typed.
std::string shellWord(const std::string &text);

/// Whether a window can open.
bool hasDisplay();
/// It may fail without a word.
void openInBrowser(const std::string &url);

} // namespace weir::app
