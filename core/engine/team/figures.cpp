#include "core/engine/team/figures.h"

#include "core/engine/team/roster.h"
#include "core/support/local_time.h"
#include "core/support/text.h"

#include <fmt/core.h>

namespace weir::team {
namespace {

int rankOfWork(const metrics::StageStatus &stage)
{
    using enum metrics::StageStatus::State;
    constexpr std::array rising{Stopped, Failed, Paused, Waiting, Reconnecting, Starting, Running};
    const bool standsBy = stage.state == Waiting && !stage.standsByFor.empty();
    return standsBy ? 1 : 2 * int(std::ranges::find(rising, stage.state) - rising.begin());
}

void addToSum(metrics::StageStatus &sum, metrics::StageStatus other)
{
    if (rankOfWork(other) > rankOfWork(sum))
        std::swap(sum, other);
    sum.dedupe.total += other.dedupe.total;
    if (!sum.consumer || !other.consumer || other.state == metrics::StageStatus::State::Stopped)
        return;
    if (other.consumer->latency(0.95) > sum.consumer->latency(0.95))
        std::swap(sum.consumer, other.consumer);
    sum.consumer->total += other.consumer->total;
    sum.consumer->busy += other.consumer->busy;
    if (other.hasPausedItself()) {
        sum.consumer->pausedAfter = other.consumer->pausedAfter;
        sum.consumer->lastFailure = other.consumer->lastFailure;
    }
}

metrics::Alert silenceAlert(const EngineReport &engine, const std::string &label, Timestamp time)
{
    const std::optional<Timestamp> sign = lastSignOf(engine, time);
    return {"engine_silent", label,
            fmt::format("The engine on {} has fallen silent. It {} at {}, and ran {}.", label,
                        sign ? "was last heard" : "started",
                        timeText(sign.value_or(engine.started)).toStdString(),
                        oneLine(joined(engine.outline.stageNames(), ", "), 200)),
            true, time};
}

} // namespace

std::vector<metrics::Alert> Figures::hear(std::vector<EngineReport> engines,
                                          const metrics::EngineSnapshot &own, Timestamp time)
{
    using enum EngineReport::State;
    m_engines = std::move(engines);
    std::vector<metrics::Alert> news;
    const auto resolve = [&](const std::string &id, const char *how) {
        if (const auto entry = m_firing.extract(id))
            news.push_back({entry.mapped().kind, entry.mapped().subject,
                            fmt::format("The engine on {} {}.", entry.mapped().subject, how), false,
                            time});
    };
    std::map<std::string, bool> before = std::exchange(m_wasSeenRunning, {});
    for (const EngineReport &engine : m_engines) {
        const auto known = before.extract(engine.id);
        const bool wasSeenRunning = (known && known.mapped()) || engine.state == Running;
        m_wasSeenRunning[engine.id] = wasSeenRunning;
        if (engine.state != Silent)
            resolve(engine.id, engine.state == Running ? "is heard again" : "has stopped");
        else if (!wasSeenRunning && areStagesRun(engine, own))
            resolve(engine.id, "is still silent, but its stages run elsewhere");
        else if ((wasSeenRunning || !known) && !isMissed(engine))
            news.push_back(m_firing[engine.id] =
                               silenceAlert(engine, labelOf(engine, m_engines), time));
    }
    for (const auto &gone : before) {
        resolve(gone.first, "has been started again");
        m_timelines.erase(gone.first);
    }
    hearOfFeeds(news, time);
    return news;
}

void Figures::hearOfFeeds(std::vector<metrics::Alert> &news, Timestamp time)
{
    const auto before = std::exchange(m_feedAlerts, {});
    for (const EngineReport *engine : running()) {
        for (metrics::Alert alert : engine->alerts) {
            const std::pair name(alert.kind, alert.subject);
            alert.time = before.contains(name) ? before.at(name).time : time;
            if (m_feedAlerts.emplace(name, alert).second && !before.contains(name))
                news.push_back(alert);
        }
    }
    for (const auto &[name, alert] : before) {
        if (!m_feedAlerts.contains(name))
            news.push_back(alert.endedAt(time));
    }
}

bool Figures::areStagesRun(const EngineReport &engine, const metrics::EngineSnapshot &own) const
{
    return std::ranges::all_of(engine.snapshot.stages, [&](const metrics::StageStatus &stage) {
        const metrics::StageStatus *here = own.stage(stage.name);
        return !running(stage.name).empty()
               || (here && here->state == metrics::StageStatus::State::Running);
    });
}

void Figures::observe(const metrics::EngineSnapshot &own, const metrics::BusSnapshot &bus,
                      const std::vector<std::string> &inputs, Timestamp time)
{
    constexpr std::size_t mostTimelines = 32;
    std::vector<metrics::Timeline::Heard> all;
    for (const EngineReport &engine : m_engines) {
        if (!m_wasSeenRunning.at(engine.id))
            continue;
        all.push_back({engine.id, engine.reloads, engine.lastHeard,
                       engine.state == EngineReport::State::Running, &engine.snapshot});
        if (m_timelines.size() == mostTimelines && !m_timelines.contains(engine.id))
            continue;
        metrics::Timeline &single = m_timelines.try_emplace(engine.id, inputs).first->second;
        single.setInputs(inputs);
        single.observe({}, bus, time, {all.back()});
    }
    m_timeline.setInputs(inputs);
    m_timeline.observe(own, bus, time, all);
}

std::vector<const EngineReport *> Figures::running(std::string_view stage) const
{
    std::vector<const EngineReport *> found;
    for (const EngineReport &engine : m_engines) {
        if (engine.state == EngineReport::State::Running
            && (stage.empty() || engine.snapshot.stage(stage)))
            found.push_back(&engine);
    }
    return found;
}

std::vector<metrics::Alert> Figures::firing() const
{
    std::vector<metrics::Alert> all;
    all.reserve(m_firing.size() + m_feedAlerts.size());
    for (const auto &entry : m_firing)
        all.push_back(entry.second);
    for (const auto &entry : m_feedAlerts)
        all.push_back(entry.second);
    return all;
}

project::Project Figures::joinedTo(project::Project project) const
{
    for (const EngineReport *engine : running())
        addOutline(project, engine->outline);
    for (const EngineReport &engine : m_engines) {
        if (m_wasSeenRunning.at(engine.id) || isMissed(engine))
            addOutline(project, engine.outline);
    }
    return project;
}

metrics::EngineSnapshot Figures::summedWith(metrics::EngineSnapshot own) const
{
    for (const EngineReport *engine : running()) {
        for (const metrics::StageStatus &stage : engine->snapshot.stages) {
            const auto sum = std::ranges::find(own.stages, stage.name, &metrics::StageStatus::name);
            if (sum == own.stages.end())
                own.stages.push_back(stage);
            else
                addToSum(*sum, stage);
        }
    }
    return own;
}

const metrics::Timeline *Figures::timelineOf(const std::string &id) const
{
    const auto found = m_timelines.find(id);
    return found == m_timelines.end() ? nullptr : &found->second;
}

std::string labelOf(const EngineReport &engine, const std::vector<EngineReport> &all)
{
    constexpr std::size_t longestPart = 24;
    std::string label = oneLine(engine.host, longestPart);
    if (std::ranges::any_of(all, [&engine](const EngineReport &other) {
            return other.host == engine.host && other.id != engine.id;
        }))
        label +=
            ", " + oneLine(engine.dataFolder.substr(engine.dataFolder.rfind('/') + 1), longestPart);
    return label;
}

std::optional<Timestamp> lastSignOf(const EngineReport &engine, Timestamp time)
{
    const bool isOnlyItsStart = engine.state == EngineReport::State::Silent
                                && engine.lastHeard - engine.started < silenceTimeout
                                && time - engine.lastHeard > 3 * silenceTimeout;
    return isOnlyItsStart ? std::nullopt : std::optional(engine.lastHeard);
}

} // namespace weir::team
