#include "core/engine/metrics/alerts.h"

#include "core/support/text.h"

namespace weir::metrics {
namespace {

constexpr std::chrono::minutes growthWindow(5);
// A share of fewer messages is noise. The usual one follows the last twenty thousand or so.
constexpr std::int64_t leastSample = 500;
constexpr double baselineMemory = 20'000;

bool isOfFolder(const Alert &alert)
{
    return alert.kind == "file_rejected" || alert.kind == "folder_stuck";
}

} // namespace

std::vector<Alert> Alerts::observe(const EngineSnapshot &engine, const BusSnapshot &bus,
                                   Timestamp time)
{
    m_time = time;
    checkFolders(engine.folders);
    if (!bus.problem && std::exchange(m_countedAt, bus.readAt) != bus.readAt) {
        for (const dialect::EntityStatus &entity : bus.entities)
            checkDeadLetters(entity);
        for (const std::string &input : m_inputs) {
            if (const dialect::EntityCounts *counts = bus.countsOf(input))
                checkBacklog(input, counts->active, engine);
        }
    }
    for (const StageStatus &stage : engine.stages) {
        if (stage.hasPausedItself())
            set("consumer_paused", stage.name, true,
                fmt::format("The consumer {} has paused itself: {}", stage.name,
                            stage.consumer->whyPaused()));
        else if (stage.state == StageStatus::State::Running)
            set("consumer_paused", stage.name, false,
                fmt::format("The consumer {} is running again.", stage.name));
        checkWaiting(stage);
        checkStuckDeletions(stage);
        for (const auto &[process, total] : stage.dedupe.byProcess)
            checkDuplicates(stage, process, total);
    }
    return std::exchange(m_news, {});
}

Alert Alert::endedAt(Timestamp end) const
{
    return {kind, subject,
            fmt::format("The feed {} is no longer reported as {}.", subject,
                        kind == "feed_late"    ? "late"
                        : kind == "feed_small" ? "small or cut short"
                                               : "holding deletions"),
            false, end};
}

std::vector<Alert> Alerts::observeFeeds(const std::string &stage, const std::vector<Alert> &found,
                                        Timestamp time)
{
    m_time = time;
    for (const Alert &alert : firing()) {
        const auto isSame = [&alert](const Alert &other) {
            return other.kind == alert.kind && other.subject == alert.subject;
        };
        if (alert.isAboutFeed() && alert.subject.starts_with(stage + '/')
            && std::ranges::none_of(found, isSame))
            set(alert.kind.c_str(), alert.subject, false, alert.endedAt(time).text);
    }
    for (const Alert &alert : found)
        set(alert.kind.c_str(), alert.subject, true, alert.text);
    return std::exchange(m_news, {});
}

void Alerts::checkFolders(const std::vector<FolderStatus> &folders)
{
    std::set<std::pair<std::string, std::string>> standing;
    const auto raise = [&](const char *kind, const std::string &subject, std::string text) {
        standing.emplace(kind, subject);
        set(kind, subject, true, std::move(text));
    };
    bool isAllKnown = true;
    for (const FolderStatus &folder : folders) {
        const std::string process = oneLine(folder.process, 100);
        if (folder.problem && folder.problem->kind != ErrorKind::Transient)
            raise("folder_stuck", process,
                  fmt::format("The feed {} is stuck. {}", process,
                              oneLine(folder.problem->message, 1000)));
        if (!folder.setAside) {
            isAllKnown = false;
            continue;
        }
        for (const auto &[name, reason] : *folder.setAside)
            raise("file_rejected", process + '/' + oneLine(name, 255),
                  fmt::format("A file of {} was not sent, and is in {}/rejected as {}. {}", process,
                              folder.folder, oneLine(name, 255), oneLine(reason, 1000)));
    }
    for (const Alert &alert : firing()) {
        if (!isAllKnown || !isOfFolder(alert) || standing.contains({alert.kind, alert.subject}))
            continue;
        set(alert.kind.c_str(), alert.subject, false,
            alert.kind == "folder_stuck"
                ? fmt::format("The feed {} is no longer stuck.", alert.subject)
                : fmt::format("{} is no longer among the latest rejected files.", alert.subject));
    }
}

// A stage runs for a moment each time that it tries again, which is no end of the trouble.
void Alerts::checkWaiting(const StageStatus &stage)
{
    constexpr std::chrono::seconds timeToFailAgain(5);
    if (!stage.standsByFor.empty()) {
        set("stage_waiting", stage.name, false,
            fmt::format("The stage {} stands by for {}.", stage.name, stage.standsByFor));
    } else if (stage.state == StageStatus::State::Waiting) {
        m_waitedAt[stage.name] = m_time;
        set("stage_waiting", stage.name, true,
            fmt::format("The stage {} is waiting. {}", stage.name, stage.problem->message));
    } else if (stage.state == StageStatus::State::Running
               && m_time - m_waitedAt[stage.name] > timeToFailAgain) {
        set("stage_waiting", stage.name, false,
            fmt::format("The stage {} is running again.", stage.name));
    }
}

void Alerts::checkStuckDeletions(const StageStatus &stage)
{
    const auto warning = stage.warnings.lower_bound(stuckDeletionsTopic);
    const bool isStuck =
        warning != stage.warnings.end() && warning->first.starts_with(stuckDeletionsTopic);
    set("deletions_stuck", stage.name, isStuck,
        isStuck ? warning->second
                : fmt::format("No deletions of the stage {} are stuck.", stage.name));
}

void Alerts::follow(const project::Project &project)
{
    m_settings = project.alerts;
    m_inputs = project.stageInputs();
    m_judged.clear();
    const std::vector<std::string> stages = project.stageNames();
    for (const Alert &alert : firing()) {
        const bool isOfInput = alert.kind == "backlog";
        const std::string name =
            isOfInput ? alert.subject : alert.subject.substr(0, alert.subject.find('/'));
        if (alert.kind != "dead_letter_growth" && !isOfFolder(alert)
            && std::ranges::count(isOfInput ? m_inputs : stages, name) == 0)
            set(alert.kind.c_str(), alert.subject, false,
                fmt::format("The project's stages no longer {} {}.", isOfInput ? "read" : "include",
                            name));
    }
}

std::vector<Alert> Alerts::firing() const
{
    std::vector<Alert> all;
    all.reserve(m_firing.size());
    for (const auto &entry : m_firing)
        all.push_back(entry.second);
    return all;
}

// The queue holds only rising counts, so its first is the lowest of the window. Each has the time
// at which it was last true.
void Alerts::checkDeadLetters(const dialect::EntityStatus &entity)
{
    const std::string &path = entity.settings.path;
    const std::int64_t count = entity.counts.deadLetters + entity.counts.transferDeadLetters;
    auto &counts = m_deadLetters[path];
    // The last one stays, so that readings further apart than the window are still compared.
    while (counts.size() > 1 && m_time - counts.front().first > growthWindow)
        counts.pop_front();
    while (!counts.empty() && counts.back().second >= count)
        counts.pop_back();
    counts.emplace_back(m_time, count);
    const std::int64_t growth = count - counts.front().second;
    if (m_settings.deadLetterGrowth > 0 && growth >= m_settings.deadLetterGrowth)
        set("dead_letter_growth", path, true,
            fmt::format("{} has gained {}, and has {}.", path, counted(growth, "dead letter"),
                        grouped(count)));
    else if (growth == 0 && isFiring("dead_letter_growth", path))
        set("dead_letter_growth", path, false,
            fmt::format("The dead letters of {} have stopped growing, at {}.", path,
                        grouped(count)));
}

void Alerts::checkBacklog(const std::string &input, std::int64_t depth,
                          const EngineSnapshot &engine)
{
    if (const auto reader = std::ranges::find(engine.stages, input, &StageStatus::input);
        reader != engine.stages.end()) {
        if (!reader->standsByFor.empty())
            return set("backlog", input, false,
                       fmt::format("The backlog in {} is left to {}.", input, reader->standsByFor));
        if (reader->state == StageStatus::State::Starting) // It may be about to stand by.
            return;
    }
    // It ends well below where it starts, so that it cannot flap.
    const std::int64_t limit =
        isFiring("backlog", input) ? m_settings.backlog / 2 + 1 : m_settings.backlog;
    const bool fires = m_settings.backlog > 0 && depth >= limit;
    set("backlog", input, fires,
        fmt::format("The backlog in {} is {}{}.", input, fires ? "" : "down to ",
                    counted(depth, "message")));
}

void Alerts::checkDuplicates(const StageStatus &stage, const std::string &process,
                             const Tally &total)
{
    const std::string subject = stage.name + '/' + oneLine(process, 100);
    Tally &before = m_judged[subject];
    if (total.received() < before.received()) // The engine has started again.
        before = {};
    const Tally recent = total - before;
    if (recent.forwarded() + recent.heldBack() < leastSample)
        return;
    before = total;
    const double share = *recent.duplicateShare();
    double &usual = m_baselines.try_emplace(subject, share).first->second;
    const bool fires =
        m_settings.duplicateRateFall > 0
        && 100 * (usual - share) >= m_settings.duplicateRateFall
                                        / (isFiring("duplicate_rate_fall", subject) ? 2.0 : 1.0);
    set("duplicate_rate_fall", subject, fires,
        fires
            ? fmt::format("The duplicate rate of {} has fallen from {:.0f}% to {:.0f}%. {}",
                          subject, 100 * usual, 100 * share,
                          stage.whyResending.empty()
                              ? "Has its source added a field that always changes?"
                              : "The stage is sending each key once more.")
            : fmt::format("The duplicate rate of {} is steady at {:.0f}%.", subject, 100 * share));
    // A rise is believed at once, since a feed's first day has no duplicates.
    const auto weight = double(recent.received());
    usual += (share - usual) * (share > usual ? 0.5 : weight / (weight + baselineMemory));
}

void Alerts::set(const char *kind, const std::string &subject, bool fires, std::string text)
{
    const Alert alert{kind, subject, std::move(text), fires, m_time};
    if (fires != isFiring(kind, subject))
        m_news.push_back(alert);
    if (fires)
        m_firing.try_emplace({kind, subject}, alert).first->second.text = alert.text;
    else
        m_firing.erase({kind, subject});
}

} // namespace weir::metrics
