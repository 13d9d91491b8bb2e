#include "core/engine/team/roster.h"

#include "core/support/retry.h"

namespace weir::team {
namespace {

using namespace std::chrono_literals;
using EngineState = EngineReport::State;

constexpr std::size_t mostEngines = 200;

} // namespace

Result<> Roster::update()
{
    WEIR_ASSIGN(const std::vector<Note> notes, m_channel.read(dialect::heartbeatLog));
    const bool wasUpToDate =
        m_updatedAt && SteadyClock::now() - *m_updatedAt < 2 * heartbeatInterval;
    for (const Note &note : notes) {
        if (note.kind == heartbeatKind)
            take(note, wasUpToDate);
    }
    m_updatedAt = SteadyClock::now();
    return {};
}

Result<> Roster::settle()
{
    WEIR_TRY(withRetries(m_channel.stop(), [this] { return update(); }));
    if (std::ranges::count(engines(), EngineState::Silent, &EngineReport::state) == 0)
        return {};
    m_channel.wait(heartbeatInterval + 250ms);
    return update();
}

Result<> Roster::recallEarlier(Milliseconds lookBack)
{
    WEIR_ASSIGN(const std::vector<Note> notes, m_channel.read(dialect::historyLog, lookBack));
    for (const Note &note : notes) {
        if (note.kind == engineEventKind)
            take(note, false);
    }
    return {};
}

// A note that has only just come is no older than the last look, whatever its sender's clock says.
void Roster::take(const Note &note, bool isFresh)
{
    Result<EngineReport> report = EngineReport::from(note.body);
    if (!report)
        return m_channel.countIgnored();
    const auto earlier = m_known.find(report->id);
    if (earlier != m_known.end() && earlier->second.report.lastHeard > note.sent)
        return;
    const auto time = SteadyClock::now();
    const auto byItsClock = time - std::max(now() - note.sent, 0ms);
    report->lastHeard = note.sent;
    Known &known = m_known[report->id];
    known = {std::move(*report), isFresh ? std::max(byItsClock, *m_updatedAt) : byItsClock};
    if (m_known.size() > mostEngines)
        m_known.erase(std::ranges::min_element(
            m_known, {}, [](const auto &entry) { return entry.second.heardAt; }));
}

std::vector<EngineReport> Roster::engines() const
{
    std::vector<EngineReport> all;
    for (const auto &[id, known] : m_known) {
        const EngineReport &report = known.report;
        const bool wasRestarted = std::ranges::any_of(m_known, [&report](const auto &other) {
            return other.second.report.place == report.place
                   && other.second.report.started > report.lastHeard;
        });
        if (wasRestarted)
            continue;
        all.push_back(report);
        // While this desk cannot read, nobody's silence is known.
        if (report.state == EngineState::Running
            && m_updatedAt.value_or(SteadyClock::now()) - known.heardAt > silenceTimeout)
            all.back().state = EngineState::Silent;
    }
    std::ranges::sort(all, {}, &EngineReport::started);
    return all;
}

Milliseconds Roster::untilNextHeartbeat() const
{
    constexpr Milliseconds timeOnTheWay = 250ms;
    constexpr Milliseconds whileOverdue = 1s;
    Milliseconds wait = heartbeatInterval;
    for (const auto &[id, known] : m_known) {
        const auto left = std::chrono::ceil<Milliseconds>(known.heardAt + heartbeatInterval
                                                          + timeOnTheWay - SteadyClock::now());
        if (known.report.state == EngineState::Running && left > -heartbeatInterval)
            wait = std::min(wait, left > 0ms ? left : whileOverdue);
    }
    return wait;
}

Result<std::vector<EngineReport>> readEngines(const workspace::Workspace &workspace,
                                              const std::stop_token &stop)
{
    Channel channel(workspace, stop);
    Roster roster(channel);
    WEIR_TRY(roster.settle());
    return roster.engines();
}

void addOutline(project::Project &all, const project::Project &outline)
{
    constexpr std::size_t mostParts = 1000;
    const std::vector<std::string> names = all.stageNames();
    const auto isNew = [&names](const auto &stage) {
        return std::ranges::count(names, stage.name) == 0;
    };
    if (names.size() + all.entities.size() > mostParts
        || (std::ranges::none_of(outline.dedupeStages, isNew)
            && std::ranges::none_of(outline.consumers, isNew)))
        return;
    all.name = all.name.empty() ? outline.name : all.name;
    std::ranges::copy_if(outline.dedupeStages, std::back_inserter(all.dedupeStages), isNew);
    std::ranges::copy_if(outline.consumers, std::back_inserter(all.consumers), isNew);
    for (const dialect::EntitySettings &entity : outline.entities) {
        if (!all.entity(entity.path))
            all.entities.push_back(entity);
    }
    all.consumed.insert(outline.consumed.begin(), outline.consumed.end());
    all.deduped.insert(outline.deduped.begin(), outline.deduped.end());
}

project::Project outlineOf(const std::vector<EngineReport> &engines)
{
    project::Project all;
    for (const EngineReport &engine : engines) {
        if (engine.state == EngineState::Running)
            addOutline(all, engine.outline);
    }
    return all;
}

} // namespace weir::team
