#include "core/engine/supervisor.h"

#include "core/bus/backoff.h"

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
    WEIR_TRY(m_stage->prepare(m_setup.workspace));

    bus::Backoff first(m_setup.firstPatience);
    bus::Backoff later;
    while (!stop.stop_requested()) {
        if (m_context.isPaused()) {
            report(State::Paused);
            sleepFor(Milliseconds(50), stop);
            continue;
        }
        const std::uint64_t settlements = m_context.settlements();
        const auto start = SteadyClock::now();
        const Result<> served = serveOnce(stop);
        if (served)
            continue;
        if (m_context.settlements() != settlements
            || SteadyClock::now() - start > std::chrono::minutes(2))
            later.reset();
        if (bus::mayPass(served.error()))
            report(State::Reconnecting, served.error());
        WEIR_TRY((m_hasConnected ? later : first).waitAfter(served.error(), stop));
    }
    return {};
}

Result<> Supervisor::serveOnce(const std::stop_token &stop)
{
    WEIR_ASSIGN(auto connection, m_setup.workspace.connect(stop));
    bus::Route::Ends ends = m_stage->ends();
    ends.wantsTransactions = m_context.tuning().transactions;
    WEIR_ASSIGN(const auto route, bus::Route::open(std::move(connection), ends));
    m_hasConnected = true;
    m_context.status().update(
        [&](StageStatus &status) { status.usesTransactions = route->hasTransactions(); });
    report(State::Running);
    Result<> served = m_stage->serve(*route, m_context);
    route->close();
    return served;
}

void Supervisor::report(State state, const std::optional<Error> &problem)
{
    m_context.status().update([&](StageStatus &status) {
        status.state = state;
        status.problem = problem;
    });
}

} // namespace weir::engine
