#pragma once

#include "app/console.h"
#include "core/support/json/node.h"
#include "core/support/time.h"

#include <optional>
#include <stop_token>

namespace weir::app {

struct Invocation;

/// Writes a line of results. False once nobody reads them any more.
bool printLine(std::string_view line);
bool printJson(const json::Node &value);
/// The one or the other, as --json says.
void printResult(const Invocation &invocation, const json::Node &value, std::string_view line);
json::Node textOrNull(const std::string &text);
/// Writes a line beside the results, on standard error.
void printNote(std::string_view line);
void printWarnings(const std::vector<std::string> &warnings);

/// Asks on standard error. Only "y" or "yes" is true.
bool ask(std::string_view question, const std::stop_token &stop);

enum class Echo { On, Off };
/// A line from standard input. The prompt shows only on a terminal.
std::optional<std::string> readLine(std::string_view prompt, const std::stop_token &stop,
                                    Echo echo = Echo::On);

using Rows = std::vector<std::vector<std::string>>;
/// Columns under a heading row. Those from `firstNumeric` on are aligned right.
void printTable(const Rows &rows, std::size_t firstNumeric);

/// A bar on standard error, drawn only on a terminal and wiped when it ends.
class ProgressBar
{
public:
    explicit ProgressBar(std::string label);
    ProgressBar(const ProgressBar &) = delete;
    ProgressBar &operator=(const ProgressBar &) = delete;
    ~ProgressBar() { wipe(); }

    bool isVisible() const { return m_visible; }
    /// Cheap enough to call for every message. A total of 0 shows the detail alone.
    void show(std::int64_t done, std::int64_t total,
              const std::function<std::string()> &detail = {});
    void wipe();

private:
    std::string m_label;
    bool m_visible;
    bool m_drawn = false;
    SteadyClock::time_point m_nextDraw;
};

} // namespace weir::app
