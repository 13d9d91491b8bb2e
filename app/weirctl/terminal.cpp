#include "app/weirctl/terminal.h"
#include "app/weirctl/command.h"
#include "core/operations/archive/message_json.h"
#include "core/support/escapes.h"
#include "core/support/text.h"

#include <QString>

#include <cstdio>

namespace weir::app {

bool printLine(std::string_view line)
{
    writeText(stdout, withHiddenEscaped(line) + '\n');
    return std::ferror(stdout) == 0;
}

bool printJson(const json::Node &value)
{
    return printLine(archive::jsonLine(value));
}

void printResult(const Invocation &invocation, const json::Node &value, std::string_view line)
{
    invocation.json ? printJson(value) : printLine(line);
}

json::Node textOrNull(const std::string &text)
{
    return text.empty() ? json::Node() : json::Node::string(text);
}

void printNote(std::string_view line)
{
    writeText(stderr, withHiddenEscaped(line) + '\n');
}

void printWarnings(const std::vector<std::string> &warnings)
{
    for (const std::string &warning : warnings)
        printNote("Warning: " + warning);
}

std::optional<std::string> readLine(std::string_view prompt, const std::stop_token &stop, Echo echo)
{
    constexpr std::size_t longest = 1 << 20;
    static std::string unread; // A pipe gives several lines at once.
    Result<std::string> piece = " ";
    const auto read = [&] {
        if (hasKeyboard())
            writeText(stderr, withHiddenEscaped(prompt) + ' ');
        while (unread.find('\n') == std::string::npos && unread.size() < longest
               && (piece = readInput(stop)) && !piece->empty())
            unread += *piece;
    };
    echo == Echo::Off ? withoutEcho(read) : read();
    if (!piece || stop.stop_requested() || unread.empty())
        return std::nullopt;
    const std::string line = unread.substr(0, unread.find('\n'));
    unread.erase(0, line.size() + 1);
    return std::string(trimmed(line));
}

bool ask(std::string_view question, const std::stop_token &stop)
{
    const std::string answer =
        caseFolded(readLine(fmt::format("{} [y/N]", question), stop).value_or(""));
    return answer == "y" || answer == "yes";
}

void printTable(const Rows &rows, std::size_t firstNumeric)
{
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto &row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] =
                std::max<std::size_t>(widths[column], QString::fromStdString(row[column]).size());
    }
    for (const auto &row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column)
            line += column < firstNumeric ? fmt::format("{:<{}}  ", row[column], widths[column])
                                          : fmt::format("{:>{}}  ", row[column], widths[column]);
        printLine(line.erase(line.find_last_not_of(' ') + 1));
    }
}

ProgressBar::ProgressBar(std::string label)
    : m_label(std::move(label)), m_visible(hasScreen() && qgetenv("TERM") != "dumb")
{}

void ProgressBar::show(std::int64_t done, std::int64_t total,
                       const std::function<std::string()> &detail)
{
    constexpr int width = 24;
    if (!m_visible || SteadyClock::now() < m_nextDraw)
        return;
    m_nextDraw = SteadyClock::now() + Milliseconds(80);
    m_drawn = true;

    std::string line = m_label + "  ";
    if (total > 0) {
        const double share = std::min(1.0, double(done) / double(total));
        const int filled = int(share * width);
        line +=
            fmt::format("{:█<{}}{:░<{}} {:3}%  ", "", filled, "", width - filled, int(share * 100));
    }
    // Line wrap is off while it is written, so that a narrow terminal does not scroll.
    line += detail ? withHiddenEscaped(detail()) : "";
    writeText(stderr, "\r\033[?7l" + line + "\033[K\033[?7h");
}

void ProgressBar::wipe()
{
    if (std::exchange(m_drawn, false))
        writeText(stderr, "\r\033[K");
}

} // namespace weir::app
