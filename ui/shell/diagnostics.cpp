#include "ui/shell/diagnostics.h"

#include "core/project/workspace/workspace.h"
#include "core/support/os/user.h"
#include "core/support/text.h"
#include "core/support/version.h"
#include "ui/live/console.h"

#include <QFile>
#include <QGuiApplication>
#include <QSslSocket>

#include <span>

namespace weir::ui {
namespace {

constexpr std::size_t reportedEntities = 50;
constexpr qsizetype reportedLogLines = 60;

std::string withProblem(const std::string &line, const std::optional<Error> &problem)
{
    return problem ? line + ' ' + oneLine(problem->message, 500) : line;
}

} // namespace

std::vector<std::string> statesOf(const Console &console)
{
    constexpr std::array words{"starting", "running", "paused", "reconnecting",
                               "stopped",  "failed",  "waiting"};
    const metrics::BusSnapshot &bus = console.bus();
    std::vector lines{withProblem(fmt::format("Bus {}: {}.", console.workspace()->busName(),
                                              bus.problem  ? "no counts"
                                              : bus.readAt ? "connected"
                                                           : "connecting"),
                                  bus.problem)};
    for (const metrics::StageStatus &stage : console.engine().stages)
        lines.push_back(withProblem(
            fmt::format("Stage {} on {}: {}{}.", stage.name, stage.input,
                        stage.hasPausedItself() ? "paused itself"
                                                : words.at(std::size_t(stage.state)),
                        stage.usesTransactions == false ? ", without transactions" : ""),
            stage.problem));
    return lines;
}

QString diagnosticsOf(const Console &console)
{
    QStringList lines{QString("Weir %1, Qt %2 (%3), %4")
                          .arg(version(), qVersion(), QGuiApplication::platformName(),
                               QSslSocket::sslLibraryVersionString()),
                      QSysInfo::prettyProductName() + ", " + QSysInfo::currentCpuArchitecture(),
                      QString::fromStdString("Data folder: " + console.workspace()->dataFolder()),
                      ""};
    for (const std::string &state : statesOf(console))
        lines << QString::fromStdString(state);
    const auto &entities = console.bus().entities;
    lines << "" << QString("Entities: %1").arg(entities.size());
    for (const dialect::EntityStatus &entity :
         std::span(entities).first(std::min(entities.size(), reportedEntities)))
        lines << QString::fromStdString(fmt::format("  {}: {} active, {} dead",
                                                    entity.settings.path, entity.counts.active,
                                                    entity.counts.deadLetters));
    if (QFile log(os::logFile()); log.open(QFile::ReadOnly)) {
        const QStringList logged = QString::fromUtf8(log.readAll()).split('\n');
        lines << ""
              << "The end of " + os::logFile()
              << logged.last(std::min(logged.size(), reportedLogLines));
    }
    return lines.join('\n');
}

} // namespace weir::ui
