#include "core/engine/team_agent.h"

#include "core/engine/state_answers.h"
#include "core/engine/team/requests.h"
#include "core/engine/team/roster.h"
#include "core/engine/team/steering.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"
#include "core/support/text.h"

#include <QByteArray>

namespace weir::engine {
namespace {

using namespace std::chrono_literals;
using metrics::StageStatus;

/// Between tries on a bus that has no logs, or none for this user.
constexpr Milliseconds whileUnavailable = 30s;
constexpr const char *pausesKind = "pauses";
constexpr Milliseconds trimInterval = 5min;
/// A desk that has asked once mostly asks again.
constexpr Milliseconds attentiveFor = 10s;
constexpr Milliseconds attentiveInterval = 100ms;

} // namespace

/// The state of the thread that follows the control log.
class TeamAgent::Control
{
public:
    Control(TeamAgent &agent, const std::stop_token &stop)
        : m_agent(agent), m_engine(agent.m_engine), m_claims(agent.m_membership->claims),
          m_stop(stop), m_channel(agent.m_workspace, stop)
    {}

    void run()
    {
        const auto isEnding = [this] { return m_agent.isEnding(); };
        const Result<std::vector<team::Pause>> saved = team::loadPauses(m_agent.m_workspace);
        m_pauses = saved.value_or(std::vector<team::Pause>());
        if (!saved) // Any of them may be paused.
            m_whyAllPaused = "an unknown user. " + saved.error().message;
        applyHolds();
        for (bool goesOn = true; goesOn && !isEnding();) {
            const Result<> outcome = follow();
            m_agent.m_ignored = m_channel.ignored();
            if (!outcome && team::isUnavailable(outcome.error())) {
                // Without the logs, a pause can be lifted only on the disk.
                m_pauses = team::loadPauses(m_agent.m_workspace).value_or(m_pauses);
                m_standsByFor.clear();
                m_claimedAt.reset(); // Nobody else can claim either, so its claims keep their age.
                applyHolds();
            }
            m_agent.m_controls.awaitsTeam.set(false);
            goesOn =
                m_channel.wait(!outcome && team::isUnavailable(outcome.error()) ? whileUnavailable
                               : SteadyClock::now() < m_attentiveUntil          ? attentiveInterval
                                                                       : team::controlInterval,
                               isEnding);
        }
        if (!m_agent.m_isHandingOver && m_claimedAt) {
            m_claims.keepOnly({});
            std::ignore = postClaim();
        }
    }

private:
    Result<> follow()
    {
        // After so long a standby has taken over, and it is not to be pushed aside.
        if (m_claimedAt && SteadyClock::now() - *m_claimedAt > team::claimTimeout)
            m_claims.keepOnly({});
        WEIR_TRY(readNotes());
        if (!m_knowsTeamsPauses)
            m_knowsTeamsPauses = exchangePauses().has_value();
        const std::vector<team::Claim::Input> before = m_claims.own();
        contest();
        const bool hasChanged = m_claims.own().size() != before.size();
        const bool isDue = !m_claimedAt || SteadyClock::now() - *m_claimedAt >= team::claimInterval;
        if (hasChanged || (isDue && !before.empty())) {
            // An engine that may only listen still obeys, and stands by.
            if (postClaim() && hasChanged) {
                WEIR_TRY(readNotes()); // Another may have claimed at the same moment.
                contest();
            }
        }
        applyHolds();
        return {};
    }

    Result<> readNotes()
    {
        WEIR_ASSIGN(const std::vector<team::Note> notes,
                    m_channel.read(dialect::controlLog, team::claimTimeout));
        const auto time = SteadyClock::now();
        for (const team::Note &note : notes) {
            // As in the roster, a note that has only just come is no older than the last look.
            const auto heardAt = std::max(time - std::max(now() - note.sent, 0ms),
                                          m_readAt.value_or(SteadyClock::time_point::min()));
            if (note.kind == team::claimKind)
                takeClaim(note, heardAt);
            else if (note.kind == team::requestKind)
                takeRequest(note, heardAt);
            else if (const auto pauses = json::decode<std::vector<team::Pause>>(note.body);
                     pauses && note.kind == pausesKind)
                adopt(*pauses);
            else
                m_channel.countIgnored();
        }
        m_readAt = time;
        return {};
    }

    /// Some may have been set or lifted while this engine did not run, or while the others did not.
    Result<> exchangePauses()
    {
        team::Channel others(m_agent.m_workspace, m_stop);
        team::Roster roster(others);
        const Result<> read =
            roster.update().and_then([&roster] { return roster.recallEarlier(); });
        for (const team::EngineReport &other : roster.engines())
            adopt(other.pauses);
        if (!m_pauses.empty())
            std::ignore = m_channel.post(dialect::controlLog, pausesKind, json::encode(m_pauses));
        return read || team::isUnavailable(read.error()) ? Result<>() : read;
    }

    void adopt(const std::vector<team::Pause> &pauses)
    {
        for (const team::Pause &pause : pauses) {
            const auto own = std::ranges::find(m_pauses, pause.stage, &team::Pause::stage);
            if ((own == m_pauses.end() || own->atMs < pause.atMs)
                && pause.atMs < toUnixMs(now() + 2min) && isOwnStage(pause.stage))
                std::ignore = keep(pause);
        }
    }

    void takeClaim(const team::Note &note, SteadyClock::time_point heardAt)
    {
        Result<team::Claim> claim = json::decode<team::Claim>(note.body);
        if (!claim)
            return m_channel.countIgnored();
        // One from this very place that has been quiet since we started is our own earlier life.
        const team::EngineReport &own = m_agent.m_membership->identity;
        if (claim->place != own.place || note.sent > own.started)
            m_claims.hear(std::move(*claim), heardAt);
    }

    void takeRequest(const team::Note &note, SteadyClock::time_point heardAt)
    {
        const Result<team::Request> request = json::decode<team::Request>(note.body);
        if (request && std::ranges::count(request->engines, m_agent.id()) == 0)
            return;
        // Before a reload it was answered already. Much later, its desk has given up.
        if (!request || !m_readAt || SteadyClock::now() - heardAt > 3 * team::answerTimeout)
            return m_readAt || !request ? m_channel.countIgnored() : void();
        m_attentiveUntil = SteadyClock::now() + attentiveFor;
        const Result<json::Node> outcome =
            json::parse(request->arguments).and_then([&](const json::Node &arguments) {
                return request->verb == team::steerVerb
                           ? steer(arguments, request->by)
                           : answerAboutState(m_agent.m_workspace, request->verb, arguments,
                                              m_stop);
            });
        const auto answer = [&](const Result<json::Node> &content) {
            return m_channel.post(dialect::answerLog, team::answerKind,
                                  team::answerNote(note.id, m_agent.id(), content));
        };
        if (const auto sent = answer(outcome); !sent && sent.error().kind == ErrorKind::TooLarge)
            std::ignore = answer(Failure(sent.error()));
    }

    Result<json::Node> steer(const json::Node &arguments, const std::string &by)
    {
        WEIR_ASSIGN(const auto steering, json::decode<team::Steering>(arguments));
        if (!isOwnStage(steering.stage))
            return fail(ErrorKind::NotFound, "It does not run the stage '{}'.",
                        oneLine(steering.stage, 80));
        if (const std::optional<int> concurrency = steering.concurrency) {
            constexpr int most = project::ConsumerSettings::maxConcurrency;
            if (!m_agent.m_workspace.project().consumer(steering.stage))
                return fail(ErrorKind::BadInput, "Only a consumer has a concurrency.");
            if (*concurrency < 1 || *concurrency > most)
                return fail(ErrorKind::BadInput, "The concurrency must be from 1 to {}.", most);
            m_engine.tune(steering.stage,
                          [&](Tuning &tuning) { tuning.concurrency = *concurrency; });
        }
        if (steering.paused) {
            const auto earlier = std::ranges::find(m_pauses, steering.stage, &team::Pause::stage);
            const std::int64_t asked = std::min<std::int64_t>(
                QByteArrayView(arguments["at_ms"].text).toLongLong(), toUnixMs(now() + 1min));
            WEIR_TRY(keep({steering.stage, *steering.paused, by,
                           std::max(asked, earlier == m_pauses.end() ? 0 : earlier->atMs + 1)}));
            if (!*steering.paused)
                m_engine.tune(steering.stage, [](Tuning &tuning) {
                    tuning.paused = false;
                    ++tuning.resumes;
                });
            applyHolds();
        }
        m_agent.m_hasNews = true;
        return json::Node::object();
    }

    // Another engine of this data folder may have saved its own stages' pauses.
    Result<> keep(team::Pause pause)
    {
        pause.by = oneLine(pause.by, 200);
        pause.atMs = std::max<std::int64_t>(pause.atMs, 0);
        const auto replaceIn = [&pause](std::vector<team::Pause> &all) {
            std::erase_if(all,
                          [&pause](const team::Pause &each) { return each.stage == pause.stage; });
            all.push_back(pause);
        };
        WEIR_ASSIGN(std::vector<team::Pause> saved, team::loadPauses(m_agent.m_workspace));
        replaceIn(saved);
        WEIR_TRY(team::savePauses(m_agent.m_workspace, saved));
        replaceIn(m_pauses);
        m_whyAllPaused.clear();
        return {};
    }

    bool isOwnStage(const std::string &name) const { return m_engine.snapshot().stage(name); }

    // Engines may share a stage only if they share its state, and sessions give each key one owner.
    void contest()
    {
        const workspace::Workspace &workspace = m_agent.m_workspace;
        const metrics::EngineSnapshot snapshot = m_engine.snapshot();
        std::set<std::string> inputs;
        m_standsByFor.clear();
        for (const project::DedupeSettings &stage : workspace.project().dedupeStages) {
            const StageStatus *status = snapshot.stage(stage.name);
            if (!status || (status->state == StageStatus::State::Failed && !m_agent.isOnTrial())
                || (stage.isShared() && workspace.capabilities().sessions))
                continue;
            inputs.insert(caseFolded(stage.from));
            if (const team::Claim *holder = m_claims.contest(caseFolded(stage.from)))
                m_standsByFor[stage.name] = oneLine(holder->name, 400);
        }
        m_claims.keepOnly(inputs);
    }

    Result<> postClaim()
    {
        const team::EngineReport &own = m_agent.m_membership->identity;
        const team::Claim claim{own.id, own.place,
                                fmt::format("{}, in {}", own.name(), own.dataFolder),
                                m_claims.own()};
        WEIR_TRY(m_channel.post(dialect::controlLog, team::claimKind, json::encode(claim)));
        m_claimedAt = SteadyClock::now();
        return {};
    }

    void applyHolds()
    {
        m_agent.m_pauses.set(m_pauses);
        for (const StageStatus &stage : m_engine.snapshot().stages) {
            Hold hold{m_whyAllPaused,
                      m_standsByFor.contains(stage.name) ? m_standsByFor.at(stage.name) : ""};
            if (const auto pause = std::ranges::find(m_pauses, stage.name, &team::Pause::stage);
                pause != m_pauses.end() && pause->isSet)
                hold.pausedBy =
                    fmt::format("{} at {}", pause->by, isoText(fromUnixMs(pause->atMs)));
            if (hold == Hold{stage.pausedBy, stage.standsByFor})
                continue;
            m_engine.setHold(stage.name, hold);
            m_agent.m_hasNews = true;
        }
    }

    TeamAgent &m_agent;
    Engine &m_engine;
    team::Claims &m_claims;
    std::stop_token m_stop;
    team::Channel m_channel;
    std::vector<team::Pause> m_pauses;
    std::string m_whyAllPaused;
    std::map<std::string, std::string> m_standsByFor; ///< By stage.
    bool m_knowsTeamsPauses = false;
    std::optional<SteadyClock::time_point> m_readAt;
    std::optional<SteadyClock::time_point> m_claimedAt;
    SteadyClock::time_point m_attentiveUntil;
};

TeamAgent::TeamAgent(Engine &engine, const workspace::Workspace &workspace, Controls &controls,
                     std::shared_ptr<Membership> membership)
    : m_engine(engine), m_workspace(workspace), m_controls(controls),
      m_membership(std::move(membership)),
      m_heart("heartbeats", [this](const std::stop_token &stop) { sendHeartbeats(stop); }),
      m_control("team control", [this](const std::stop_token &stop) { Control(*this, stop).run(); })
{}

std::shared_ptr<Membership> TeamAgent::keepMembership()
{
    m_isHandingOver = true;
    return m_membership;
}

bool TeamAgent::isOnTrial() const
{
    return m_membership->identity.reloads > 0 && SteadyClock::now() - m_startedAt < 1500ms;
}

bool TeamAgent::isEnding() const
{
    return m_engine.haveStagesFinished() && (m_isHandingOver || !isOnTrial());
}

void TeamAgent::finish()
{
    constexpr Milliseconds timeForGoodbye = 2s;
    for (Worker *worker : {&m_heart, &m_control})
        worker->waitFor(problem() ? 0ms : timeForGoodbye);
    for (Worker *worker : {&m_heart, &m_control})
        worker->requestStop();
    for (Worker *worker : {&m_heart, &m_control})
        worker->waitFor(Milliseconds::max());
    if (m_isHandingOver.exchange(false))
        ++m_membership->identity.reloads;
}

void TeamAgent::sendHeartbeats(const std::stop_token &stop)
{
    team::Channel channel(m_workspace, stop);
    team::EngineReport report = m_membership->identity;
    report.outline = m_workspace.project();
    const auto post = [&](const dialect::TeamLog &log, const char *kind) {
        report.snapshot = m_engine.snapshot();
        report.ignoredNotes = m_ignored;
        report.pauses = m_pauses.copy();
        report.alerts = m_engine.sharedAlerts();
        return channel.post(log, kind, report.toHeartbeat());
    };
    // A run that ends by itself may come every minute, and its end is no news.
    const bool isRecorded = !m_controls.detectsIdle;
    auto recordDue =
        SteadyClock::now(); // A desk that opens after its death learns of it from these.
    m_controls.awaitsTeam.waitUntil(std::logical_not(), stop);
    for (auto trimmedAt = SteadyClock::now(); !isEnding();) {
        const auto start = SteadyClock::now();
        m_hasNews = false;
        const std::string pausesBefore = json::compact(json::encode(report.pauses));
        const Result<std::string> sent = post(dialect::heartbeatLog, team::heartbeatKind);
        m_problem.set(sent ? std::nullopt : std::optional(sent.error()));
        if (pausesBefore != json::compact(json::encode(report.pauses)))
            recordDue = start;
        if (sent && isRecorded && start >= recordDue
            && post(dialect::historyLog, team::engineEventKind))
            recordDue = start + 1h;
        if (sent && start - trimmedAt > trimInterval) {
            trimmedAt = start;
            for (const dialect::TeamLog &log : dialect::teamLogs)
                std::ignore = channel.trim(log);
        }
        // The first one shows stages that are only starting, so the next follows soon.
        const bool isStarting =
            std::ranges::count(report.snapshot.stages, StageStatus::State::Starting,
                               &StageStatus::state)
            > 0;
        const Milliseconds pause = !sent && team::isUnavailable(sent.error()) ? whileUnavailable
                                   : isStarting                               ? 1s
                                                : team::heartbeatInterval;
        const auto isOver = [&] {
            return isEnding() || (sent && m_hasNews && SteadyClock::now() - start > 300ms);
        };
        if (!channel.wait(std::chrono::ceil<Milliseconds>(start + pause - SteadyClock::now()),
                          isOver))
            return;
    }
    if (m_isHandingOver || problem())
        return;
    report.state = team::EngineReport::State::Stopped;
    if (post(dialect::heartbeatLog, team::heartbeatKind) && isRecorded)
        std::ignore = post(dialect::historyLog, team::engineEventKind);
}

} // namespace weir::engine
