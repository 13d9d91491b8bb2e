#include "ui/shell/log.h"

#include "core/support/os/user.h"
#include "core/support/storage/folder.h"
#include "core/support/version.h"
#include "ui/live/console.h"
#include "ui/shell/diagnostics.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

namespace weir::ui {
namespace {

constexpr std::size_t logBytes = 1 << 20;
constexpr std::size_t olderLogs = 3;

spdlog::logger &logger()
{
    static spdlog::logger instance("weir");
    return instance;
}

} // namespace

void startLog()
{
    const std::string path = os::logFile().toStdString();
    std::ignore = storage::makeFolderFor(path);
    try {
        logger().sinks() = {
            std::make_shared<spdlog::sinks::rotating_file_sink_st>(path, logBytes, olderLogs)};
    } catch (const spdlog::spdlog_ex &exception) {
        qWarning("There will be no log. %s", exception.what());
    }
    logger().set_pattern("%Y-%m-%dT%T%z %v");
    logger().flush_on(spdlog::level::info);
    logger().info("Weir {} has started.", version());
}

void logEventsOf(const Console &console)
{
    QObject::connect(&console, &Console::alerted, &console, [](const metrics::Alert &alert) {
        logger().info("Alert {} on {} {}.", alert.kind, alert.subject,
                      alert.isFiring ? "fires" : "has ended");
    });
    QObject::connect(&console, &Console::updated, &console,
                     [&console, known = std::vector<std::string>()]() mutable {
                         const std::vector<std::string> before =
                             std::exchange(known, statesOf(console));
                         for (const std::string &state : known) {
                             if (std::ranges::find(before, state) == before.end())
                                 logger().info("{}", state);
                         }
                     });
}

} // namespace weir::ui
