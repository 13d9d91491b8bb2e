#include "ui/pages/overview/stage_words.h"

#include <QObject>

namespace weir::ui {

std::pair<QString, Ink> describeStage(const metrics::StageStatus *status)
{
    using State = metrics::StageStatus::State;
    switch (status ? status->state : State::Stopped) {
    case State::Starting:
        return {QObject::tr("Starting"), Ink::Warning};
    case State::Running:
        if (status->hasPausedItself())
            return {QObject::tr("Paused itself"), Ink::DeadLettered};
        return {QObject::tr("Running"), Ink::Completed};
    case State::Paused:
        return {QObject::tr("Paused"), Ink::Warning};
    case State::Reconnecting:
        return {QObject::tr("Reconnecting"), Ink::Warning};
    case State::Waiting:
        return {QObject::tr("Waiting"), Ink::Warning};
    case State::Failed:
        return {QObject::tr("Failed"), Ink::DeadLettered};
    default:
        return {QObject::tr("Stopped"), Ink::Faint};
    }
}

} // namespace weir::ui
