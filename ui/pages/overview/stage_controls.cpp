#include "ui/pages/overview/stage_controls.h"

#include "core/engine/team/channel.h"
#include "core/operations/team/recorded_steering.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/parts.h"

namespace weir::ui {
namespace {

/// Each verb once: "paused “a”, “b” and set the concurrency of “c” to 2".
QString deedText(const std::vector<team::Steering> &steerings)
{
    QStringList paused;
    QStringList resumed;
    QStringList deeds;
    for (const team::Steering &steering : steerings) {
        const QString stage = StageControls::tr("“%1”").arg(cellText(steering.stage));
        if (steering.concurrency)
            deeds << StageControls::tr("set the concurrency of %1 to %2")
                         .arg(stage, countText(*steering.concurrency));
        else
            (steering.paused == true ? paused : resumed) << stage;
    }
    if (!resumed.empty())
        deeds.prepend(StageControls::tr("resumed %1").arg(resumed.join(", ")));
    if (!paused.empty())
        deeds.prepend(StageControls::tr("paused %1").arg(paused.join(", ")));
    return deeds.join(StageControls::tr(" and "));
}

} // namespace

StageControls::StageControls(Console &console, QWidget *window, QObject *parent)
    : QObject(parent), m_console(console), m_window(window)
{}

bool StageControls::runsElsewhere(const std::string &stage) const
{
    return !m_console.teamFigures().running(stage).empty();
}

bool StageControls::canSteer(const std::string &stage) const
{
    if (runsElsewhere(stage))
        return !m_console.workspace()->isReadOnly();
    return m_console.canTune(stage) && m_console.workspace()->checkProjectChosen();
}

std::vector<const metrics::StageStatus *> StageControls::liveStages() const
{
    std::vector<const metrics::StageStatus *> all;
    const auto add = [&all](const metrics::EngineSnapshot &engine) {
        for (const metrics::StageStatus &stage : engine.stages)
            all.push_back(&stage);
    };
    if (m_console.engineState() != Console::EngineState::Stopped)
        add(m_console.engine());
    for (const team::EngineReport *engine : m_console.teamFigures().running())
        add(engine->snapshot);
    return all;
}

std::map<std::string, std::string> StageControls::pauses() const
{
    std::map<std::string, std::string> all;
    for (const metrics::StageStatus *stage : liveStages()) {
        if (!stage->pausedBy.empty())
            all.emplace(stage->name, stage->pausedBy);
    }
    return all;
}

bool StageControls::areAllPaused() const
{
    return std::ranges::count(liveStages(), std::string(), &metrics::StageStatus::pausedBy) == 0;
}

bool StageControls::areAnswersOutdated() const
{
    const std::vector<const metrics::StageStatus *> stages = liveStages();
    const auto stillHolds = [&stages](const team::Steering &steering) {
        return std::ranges::any_of(stages, [&steering](const metrics::StageStatus *stage) {
            return stage->name == steering.stage
                   && (steering.concurrency ? *steering.concurrency == stage->concurrency
                                            : steering.paused == !stage->pausedBy.empty());
        });
    };
    return !awaitsEngines() && !std::ranges::all_of(m_agreed, stillHolds);
}

bool StageControls::isHeld(const std::string &stage) const
{
    return (m_console.canTune(stage) && m_console.tuning(stage).paused && !runsElsewhere(stage))
           || std::ranges::any_of(liveStages(), [&stage](const metrics::StageStatus *status) {
                  return status->name == stage
                         && (!status->pausedBy.empty()
                             || (status->state == metrics::StageStatus::State::Running
                                 && status->hasPausedItself()));
              });
}

QPushButton *StageControls::makePauseButton(const std::string &stage)
{
    QPushButton *button = makeButton({}, "small");
    button->setFixedWidth(76);
    connect(button, &QPushButton::clicked, this, [this, stage] { toggle(stage); });
    return button;
}

void StageControls::refreshPauseButton(QPushButton &button, const std::string &stage) const
{
    button.setText(isHeld(stage) ? tr("Resume") : tr("Pause"));
    button.setEnabled(canSteer(stage));
    button.setToolTip(!runsElsewhere(stage) ? QString()
                      : canSteer(stage)     ? tr("On every engine that runs it")
                                            : tr("This connection is read-only"));
}

void StageControls::toggle(const std::string &stage)
{
    if (isHeld(stage))
        resume({stage});
    else if (runsElsewhere(stage))
        request({{stage, true}}, tr("Pause “%1”?").arg(cellText(stage)), tr("Pause"));
    else if (m_console.canTune(stage))
        m_console.tune(stage, [](engine::Tuning &tuning) { tuning.paused = true; });
}

void StageControls::pauseAll()
{
    // A pause that is already set keeps its author.
    std::vector<team::Steering> steerings;
    for (const metrics::StageStatus *stage : liveStages()) {
        if (stage->pausedBy.empty()
            && std::ranges::count(steerings, stage->name, &team::Steering::stage) == 0)
            steerings.push_back({stage->name, true});
    }
    request(steerings, tr("Pause every stage, on all engines?"), tr("Pause"));
}

void StageControls::resumeAll()
{
    std::vector<std::string> stages;
    for (const auto &pause : pauses())
        stages.push_back(pause.first);
    resume(stages);
}

void StageControls::resume(const std::vector<std::string> &stages)
{
    const bool hasNoLogs = m_console.teamProblem() && team::isUnavailable(*m_console.teamProblem());
    const std::map<std::string, std::string> paused = pauses();
    std::vector<team::Steering> steerings;
    std::vector<std::string> onDisk;
    for (const std::string &stage : stages) {
        const bool isRemote = runsElsewhere(stage);
        if (isRemote || (paused.contains(stage) && !hasNoLogs))
            steerings.push_back({stage, false});
        else if (paused.contains(stage))
            onDisk.push_back(stage);
        if (m_console.canTune(stage) && (!isRemote || m_console.tuning(stage).paused))
            m_console.tune(stage, [](engine::Tuning &tuning) {
                tuning.paused = false;
                ++tuning.resumes;
            });
    }
    if (!onDisk.empty())
        confirmIfProduction(onDisk.size() == 1 ? onDisk.front() : "", tr("Lift the saved pause?"),
                            tr("Resume"), [this, onDisk] { liftOnDisk(onDisk); });
    request(steerings,
            stages.size() == 1 ? tr("Resume “%1”?").arg(cellText(stages.front()))
                               : tr("Resume every stage, on all engines?"),
            tr("Resume"));
}

void StageControls::liftOnDisk(const std::vector<std::string> &stages)
{
    m_lifting.start(
        [workspace = m_console.workspace(), stages](const std::stop_token &) -> Result<> {
            for (const std::string &stage : stages)
                WEIR_TRY(team::liftAndRecord(*workspace, stage, {}, [](const std::string &) {}));
            return {};
        },
        [this, stages](const Result<> &lifted) {
            if (!lifted) {
                inform(m_window, problemText(lifted));
                return;
            }
            for (const std::string &stage : stages)
                m_console.release(stage);
        });
}

void StageControls::setConcurrency(const std::string &consumer, int concurrency)
{
    if (runsElsewhere(consumer))
        request({{.stage = consumer, .concurrency = concurrency}},
                tr("Set the concurrency of “%1” to %2?")
                    .arg(cellText(consumer), countText(concurrency)),
                tr("Set"));
    else if (m_console.canTune(consumer))
        m_console.tune(consumer,
                       [concurrency](engine::Tuning &tuning) { tuning.concurrency = concurrency; });
}

void StageControls::confirmIfProduction(const std::string &stage, const QString &question,
                                        const QString &verb, const std::function<void()> &proceed)
{
    const workspace::Workspace &workspace = *m_console.workspace();
    if (workspace.isProduction())
        confirmByName(m_window, question, qt(stage.empty() ? workspace.profile()->name : stage),
                      verb, proceed);
    else
        proceed();
}

void StageControls::request(const std::vector<team::Steering> &steerings, const QString &question,
                            const QString &verb)
{
    if (steerings.empty())
        return;
    confirmIfProduction(steerings.size() == 1 ? steerings.front().stage : "", question, verb,
                        [this, steerings] {
                            m_waiting.insert(m_waiting.end(), steerings.begin(), steerings.end());
                            sendWaiting();
                        });
}

void StageControls::sendWaiting()
{
    if (m_waiting.empty() || isAsking())
        return;
    const std::vector<team::Steering> steerings = std::exchange(m_waiting, {});
    m_task.start(
        [workspace = m_console.workspace(), steerings](const std::stop_token &stop) {
            std::vector<Answers> answers;
            answers.reserve(steerings.size());
            for (const team::Steering &steering : steerings)
                answers.push_back(team::steerAndRecord(*workspace, steering, {}, stop));
            return answers;
        },
        [this, steerings](const std::vector<Answers> &answers) {
            m_settledAt = SteadyClock::now() + team::heartbeatInterval;
            m_console.refreshEngines();
            showAnswers(steerings, answers);
            sendWaiting();
        });
    emit reported(tr("Asking the engines…"));
}

void StageControls::showAnswers(const std::vector<team::Steering> &steerings,
                                const std::vector<Answers> &answers)
{
    std::map<std::string, std::pair<QString, std::vector<team::Steering>>> deeds; // By engine.
    QStringList failures;
    m_agreed.clear();
    for (std::size_t i = 0; i < steerings.size(); ++i) {
        const QString deed = deedText({steerings[i]});
        if (!answers[i]) {
            failures << tr("No engine has said that it %1. %2").arg(deed, problemText(answers[i]));
            continue;
        }
        for (const team::SteeringAnswer &answer : *answers[i]) {
            const team::EngineReport &engine = answer.engine;
            const QString who = m_console.isOwnEngine(engine.id)
                                    ? tr("This window's engine")
                                    : tr("The engine on %1").arg(engineText(m_console, engine));
            if (answer.outcome) {
                deeds[engine.id].first = who;
                deeds[engine.id].second.push_back(steerings[i]);
                m_agreed.push_back(steerings[i]);
            } else {
                failures << tr("%1 has not said that it %2. %3")
                                .arg(who, deed, cellText(answer.reason()));
            }
        }
    }
    constexpr int mostLines = 12;
    QStringList lines;
    for (const auto &[id, done] : deeds)
        lines << tr("%1 has %2.").arg(done.first, deedText(done.second));
    emit reported(lines.mid(0, mostLines).join('\n'));
    if (!failures.empty())
        inform(m_window, failures.mid(0, mostLines).join("\n\n"));
}

} // namespace weir::ui
