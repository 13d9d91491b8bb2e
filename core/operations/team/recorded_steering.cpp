#include "core/operations/team/recorded_steering.h"

#include "core/operations/deadletters/history/changes.h"
#include "core/support/text.h"

namespace weir::team {

std::string describe(const Steering &steering)
{
    std::string text = !steering.paused ? "Set" : *steering.paused ? "Pause" : "Resume";
    text += " the stage " + oneLine(steering.stage, 80);
    if (steering.concurrency)
        text += fmt::format(" {} a concurrency of {}", steering.paused ? "with" : "to",
                            *steering.concurrency);
    return text;
}

Result<std::vector<SteeringAnswer>>
steerAndRecord(const workspace::Workspace &workspace, const Steering &steering,
               const std::string &note, const std::stop_token &stop, const SharingWarning &warn)
{
    WEIR_ASSIGN(std::vector<SteeringAnswer> answers, steer(workspace, steering, stop));
    std::size_t agreed = 0;
    bool mayHaveActed = false; // One that gave no answer may have.
    for (const auto &[engine, outcome] : answers) {
        agreed += outcome ? 1 : 0;
        mayHaveActed = mayHaveActed || outcome || outcome.error().kind == ErrorKind::Transient;
    }
    if (!mayHaveActed)
        return answers;
    std::string change = describe(steering);
    if (agreed < answers.size())
        change += fmt::format(" ({} of {} agreed)", agreed, counted(std::ssize(answers), "engine"));
    const std::string &input = answers.front().engine.snapshot.stage(steering.stage)->input;
    WEIR_TRY(deadletters::recordChange({}, workspace, input, change, {}, {note, warn}));
    return answers;
}

Result<bool> liftAndRecord(const workspace::Workspace &workspace, const std::string &stage,
                           const std::string &note, const SharingWarning &warn)
{
    WEIR_ASSIGN(const bool wasPaused, liftSavedPause(workspace, stage));
    if (wasPaused)
        WEIR_TRY(deadletters::recordChange({}, workspace, stage,
                                           describe({stage, false}) + " in this data folder", {},
                                           {note, warn}));
    return wasPaused;
}

} // namespace weir::team
