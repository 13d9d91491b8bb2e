#include "core/engine/stage/supervisor.h"

#include "core/bus/dialect/conditions.h"
#include "core/engine/stage/diverted_outputs.h"
#include "core/support/retry.h"

namespace weir::engine {

using metrics::StageStatus;
using State = StageStatus::State;

Supervisor::Supervisor(std::unique_ptr<Stage> stage, const StageStatus &status,
                       const Tuning &tuning, const Setup &setup)
    : m_name(status.name), m_setup(setup), m_stage(std::move(stage)),
      m_context(status, tuning, setup.controls),
      m_worker("stage", [this](const std::stop_token &stop) { run(stop); })
{}

void Supervisor::run(const std::stop_token &stop)
{
    m_context.setStop(stop);
    const Result<> outcome = keepServing(stop);
    m_stage.reset(); // Frees its state for another engine before anyone hears of the end.
    if (outcome || outcome.error().kind == ErrorKind::Cancelled)
        report(State::Stopped);
    else
        report(State::Failed, outcome.error());
}

Result<> Supervisor::keepServing(const std::stop_token &stop)
{
    // A team that cannot be reached keeps no stage waiting.
    m_setup.controls.awaitsTeam.waitUntil(std::logical_not(), stop, firstConnectTimeout);
    for (Backoff backoff;;) {
        // The engine that runs the stage may have this very state open.
        while (!m_context.hold().standsByFor.empty() && !stop.stop_requested())
            waitWhilePaused();
        WEIR_TRY(unlessStopped(stop));
        const Result<> prepared = m_stage->prepare(m_setup.workspace);
        if (prepared)
            break;
        report(State::Waiting, prepared.error());
        WEIR_TRY(backoff.waitAfter(prepared.error(), stop));
    }
    Backoff first(m_setup.firstConnectTimeout);
    Backoff later;
    while (!stop.stop_requested()) {
        if (m_context.isPaused()) {
            waitWhilePaused();
            continue;
        }
        const std::uint64_t settlements = m_context.settlements();
        const auto start = SteadyClock::now();
        const Result<> served = serveOnce(stop);
        if (served)
            continue;
        Error error = served.error();
        const auto lasted = SteadyClock::now() - start;
        const bool isRoutine = dialect::isRoutine(error) && lasted > std::chrono::seconds(1);
        if (isRoutine || m_context.settlements() != settlements || lasted > std::chrono::minutes(2))
            later.reset();
        const bool awaitsOperator = dialect::awaitsOperator(error)
                                    || error.condition == bus::destinationDown
                                    || error.condition == bus::needsConsent;
        if (awaitsOperator && m_context.mayWait())
            error.kind = ErrorKind::Transient;
        if (mayPass(error) && !isRoutine)
            report(awaitsOperator ? State::Waiting : State::Reconnecting, error);
        WEIR_TRY((m_hasConnected || m_hasStoodBy || awaitsOperator ? later : first)
                     .waitAfter(error, stop));
    }
    return {};
}

void Supervisor::waitWhilePaused()
{
    const Hold hold = m_context.hold();
    if (hold.standsByFor.empty()) {
        report(State::Paused);
    } else {
        m_hasStoodBy = true;
        report(State::Waiting,
               Error{ErrorKind::Transient, fmt::format("Standing by for {}.", hold.standsByFor),
                     standingBy});
    }
    m_context.waitWhilePaused(hold);
}

Result<> Supervisor::serveOnce(const std::stop_token &stop)
{
    WEIR_TRY(m_stage->reachState(m_setup.workspace));
    WEIR_ASSIGN(auto connection, m_setup.workspace.connect(stop));
    const bus::Route::Ends ends = endsToOpen(stop);
    WEIR_TRY(connection->transport().checkKeepsDeadLetters(*connection, ends.from));
    WEIR_ASSIGN(const auto route, bus::Route::open(std::move(connection), ends));
    m_hasConnected = true;
    m_context.warn(
        "input", route->connection().transport().caveatOnConsuming(route->connection(), ends.from));
    m_context.status().update([&](StageStatus &status) {
        status.usesTransactions = route->hasTransactions();
        status.whyNoTransactions = m_whyNoTransactions;
    });
    Result<> served = serve(*route, stop);
    route->close();
    if (!served && served.error().kind == ErrorKind::NotFound)
        served.error().kind = ErrorKind::Transient; // The next attach shows which end is gone.

    const std::optional<Error> &setback = route->connection().setback();
    if (!setback || !dialect::objectsToTransactions(*setback))
        return served;
    m_whyNoTransactions = setback->message;
    return {};
}

Result<> Supervisor::serve(bus::Route &route, const std::stop_token &stop)
{
    const bus::Capabilities &can = route.connection().capabilities();
    if (can.safePeek)
        route.receiver().management().setPeekTimeout(peekTimeout);
    if (!m_onward && can.listing) {
        WEIR_ASSIGN(auto catalog, m_setup.workspace.catalog(stop));
        m_onward.emplace(std::move(catalog), m_setup.workspace.project(), m_stage->ends().to);
    }
    const Result<> isOpen = lookOnward();
    WEIR_TRY(doubtWhatWasMissed());
    WEIR_TRY(isOpen);
    DivertedOutputs diverted(m_setup.workspace, route, stop);
    if (route.mayDivert()) {
        WEIR_TRY(diverted.sendOn());
        m_context.addOutputCheck([&diverted] { return diverted.look(); }, std::chrono::seconds(1));
    }
    m_context.addOutputCheck([this] { return lookOnward(); }, std::chrono::seconds(10));
    report(State::Running);
    const Result<> served =
        m_stage->serve(route, m_context).and_then([this] { return m_context.checkOutputs(true); });
    m_context.clearOutputChecks();
    const std::optional<Error> obstacle = m_context.takeObstacle();
    WEIR_TRY(doubtWhatWasMissed());
    return served && obstacle ? Failure(*obstacle) : served;
}

Result<> Supervisor::lookOnward()
{
    Result<> isOpen = m_onward ? m_onward->look() : Result<>();
    if (!isOpen)
        m_whyMissed = isOpen.error().message;
    else if (m_whyMissed.empty())
        m_settlementsSeenOnward = m_context.settlements();
    return isOpen;
}

Result<> Supervisor::doubtWhatWasMissed()
{
    if (m_whyMissed.empty())
        return {};
    if (m_settlementsSeenOnward != m_context.settlements())
        WEIR_TRY(m_stage->doubtOutputs(m_context, "Changes may have been missed. " + m_whyMissed));
    m_settlementsSeenOnward = m_context.settlements();
    m_whyMissed.clear();
    return {};
}

bus::Route::Ends Supervisor::endsToOpen(const std::stop_token &stop)
{
    const workspace::Workspace &workspace = m_setup.workspace;
    if (!m_hasConnected && workspace.tier(stop) == "Basic")
        m_whyNoTransactions = "The Basic tier has none.";
    bus::Route::Ends ends = m_stage->ends();
    ends.wantsTransactions = m_context.tuning().transactions;
    ends.mayUseTransactions = m_whyNoTransactions.empty();
    ends.usesSessions = workspace.settingsOf(ends.from, stop).requiresSession;
    ends.toIsPartitioned = !ends.to.empty() && workspace.settingsOf(ends.to, stop).isPartitioned;
    return ends;
}

void Supervisor::report(State state, const std::optional<Error> &problem)
{
    m_context.status().update([&](StageStatus &status) {
        status.state = state;
        status.problem = problem;
    });
    m_setup.controls.hasChanged.set(true);
}

} // namespace weir::engine
