#include "ui/pages/overview/stage_words.h"

#include "ui/theme/figures.h"

#include <QDateTime>

namespace weir::ui {

std::pair<QString, Ink> describeStage(const Console &console, const std::string &stage)
{
    using State = metrics::StageStatus::State;
    const metrics::StageStatus *status = console.shownStages().stage(stage);
    const State state = status ? status->state : State::Stopped;
    const auto isMissed = [&](const team::EngineReport &engine) {
        const Console::Scope &scope = console.scope();
        return console.teamFigures().isMissed(engine) && engine.snapshot.stage(stage)
               && (scope.kind == Console::Scope::Kind::All || scope.id == engine.id);
    };
    if (state == State::Stopped && std::ranges::any_of(console.remoteEngines(), isMissed))
        return {QObject::tr("Silent"), Ink::Warning};
    switch (state) {
    case State::Starting:
        return {QObject::tr("Starting"), Ink::Warning};
    case State::Running:
        if (status->hasPausedItself())
            return {QObject::tr("Paused itself"), Ink::DeadLettered};
        if (!status->pausedBy.empty())
            return {QObject::tr("Pausing"), Ink::Warning};
        return {QObject::tr("Running"), Ink::Completed};
    case State::Paused:
        return {QObject::tr("Paused"), Ink::Warning};
    case State::Reconnecting:
        return {QObject::tr("Reconnecting"), Ink::Warning};
    case State::Waiting:
        if (!status->standsByFor.empty())
            return {QObject::tr("Standing by"), Ink::Accent};
        return {QObject::tr("Waiting"), Ink::Warning};
    case State::Failed:
        return {QObject::tr("Failed"), Ink::DeadLettered};
    default:
        return {QObject::tr("Stopped"), Ink::Faint};
    }
}

QString pauseText(const std::string &pausedBy)
{
    const QString text = cellText(pausedBy);
    const QDateTime time = QDateTime::fromString(text.section(" at ", -1), Qt::ISODateWithMs);
    if (!time.isValid())
        return QObject::tr("by %1").arg(text);
    return QObject::tr("by %1 at %2 %3")
        .arg(text.section(" at ", 0, -2), momentText(fromUnixMs(time.toMSecsSinceEpoch())),
             zoneName());
}

QString momentText(Timestamp time)
{
    const QString day = "yyyy-MM-dd";
    return timeText(time, timeText(time, day) == timeText(now(), day) ? "HH:mm" : "d MMM HH:mm");
}

QString engineText(const Console &console, const team::EngineReport &engine)
{
    return qt(team::labelOf(engine, console.remoteEngines()));
}

} // namespace weir::ui
