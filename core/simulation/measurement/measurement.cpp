#include "core/simulation/measurement/measurement.h"

#include "core/engine/engine.h"
#include "core/handlers/catalog.h"
#include "core/operations/feeds/publisher.h"
#include "core/project/workspace/workspace.h"
#include "core/simulation/live_run.h"
#include "core/support/error_text.h"
#include "core/support/threads/worker.h"

#include <QTemporaryDir>

#include <thread>

namespace weir::measurement {
namespace {

using namespace simulation;
using State = metrics::StageStatus::State;

constexpr const char *topic = "documents";
constexpr const char *handlerName = "@stand-in";

/// Takes as long, and fails as often, as the lane's simulated workers. A message's body must be its
/// number, from 0: its first attempt then goes exactly as in the simulation.
class StandIn : public handlers::Handler
{
public:
    StandIn(const Scenario &scenario, Lane lane)
        : m_seed(scenario.seed), m_lane(lane), m_service(Service::of(scenario, lane))
    {}

    handlers::Handled handle(const Message &message, handlers::HandlerContext &context) override
    {
        const auto start = SteadyClock::now();
        const Attempt attempt = attemptAt(std::stoull(message.body().bytes), context.attempt());
        const auto length = std::chrono::duration_cast<SteadyClock::duration>(
            std::chrono::duration<double>(attempt.seconds));
        // The first sleep can be stopped, and the second is exact.
        if (sleepFor(std::chrono::floor<Milliseconds>(length) - Milliseconds(1), context.stop()))
            std::this_thread::sleep_for(start + length - SteadyClock::now());
        if (!attempt.fails)
            return {};
        return m_service.retries ? handlers::transientFailure("Simulated", {})
                                 : handlers::permanentFailure("Simulated", {});
    }

private:
    Attempt attemptAt(std::uint64_t document, int number) const
    {
        const bool isFirst = number == 1;
        Draws draws =
            drawsFor(m_seed, m_lane,
                     isFirst ? Draws::Purpose::FirstAttempts : Draws::Purpose::LaterAttempts);
        draws.skip(2 * (isFirst ? document : document * m_service.maxAttempts + number));
        return Attempt::draw(m_service, draws);
    }

    std::uint64_t m_seed;
    Lane m_lane;
    Service m_service;
};

const bool isAdded = handlers::add(
    handlerName,
    [](const handlers::Settings &settings) -> Result<std::unique_ptr<handlers::Handler>> {
        WEIR_ASSIGN(const Scenario scenario, Scenario::parse(settings.command.at(0)));
        return std::make_unique<StandIn>(scenario, Lane(std::stoi(settings.command.at(1))));
    });

/// One topic gives every lane the same documents. The synchronous side is a consumer that never
/// retries, with a thread for each of its workers.
Result<project::Project> projectFor(const Scenario &scenario)
{
    project::Project project{{.entities = {{dialect::EntityKind::Topic, topic}}}, "measurement"};
    for (std::size_t lane = 0; lane < LaneCount; ++lane) {
        const Service service = Service::of(scenario, Lane(lane));
        if (service.workers > project::ConsumerSettings::maxConcurrency)
            return fail(ErrorKind::BadInput, "The real engine runs up to {} consumers on a queue.",
                        project::ConsumerSettings::maxConcurrency);
        const std::string path = dialect::subscriptionPath(topic, laneKeys[lane]);
        project.entities.push_back({dialect::EntityKind::Subscription, path, service.maxAttempts});
        const handlers::Settings standIn{.name = handlerName,
                                         .command = {scenario.toJson(), std::to_string(lane)}};
        project.consumers.push_back({.name = laneKeys[lane],
                                     .from = path,
                                     .concurrency = service.workers,
                                     .handler = standIn,
                                     .retry = {service.maxAttempts, Milliseconds(0)},
                                     .pauseAfter = 0});
    }
    return project;
}

Result<> upload(const workspace::Workspace &workspace, const Scenario &scenario,
                SteadyClock::time_point start, const std::stop_token &stop)
{
    feeds::Publisher publisher(workspace, topic, stop);
    Arrivals arrivals(scenario);
    for (std::int64_t number = 0; arrivals.next() <= scenario.seconds && !stop.stop_requested();
         arrivals.pop()) {
        const auto early = [&] { return arrivals.next() - toSeconds(SteadyClock::now() - start); };
        if (early() > 0) {
            WEIR_TRY(publisher.flush());
            sleepFor(Milliseconds(std::llround(1000 * early())), stop);
        }
        WEIR_TRY(publisher.publish(Message::withBody(std::to_string(number++))));
    }
    return publisher.flush();
}

/// Gives false while a stage is still connecting.
Result<bool> readInto(Moment &moment, const engine::Engine &engine)
{
    const metrics::EngineSnapshot snapshot = engine.snapshot();
    bool isRunning = true;
    for (std::size_t lane = 0; lane < LaneCount; ++lane) {
        const metrics::StageStatus &stage = *snapshot.stage(laneKeys[lane]);
        if (stage.state == State::Failed && stage.problem)
            return Failure(*stage.problem);
        isRunning = isRunning && stage.state == State::Running;
        moment.measured[lane] = stage.consumer ? stage.consumer->total.completed : 0;
    }
    return isRunning;
}

} // namespace

Result<Moment> play(const Scenario &scenario, const std::function<void(const Moment &)> &report,
                    const std::stop_token &stop)
{
    const QTemporaryDir folder;
    if (!folder.isValid())
        return fail(ErrorKind::Storage, "Cannot make a folder for the sandbox: {}.",
                    errorTextOf(folder));
    WEIR_ASSIGN(project::Project project, projectFor(scenario));
    const auto workspace = std::make_shared<workspace::Workspace>(folder.path().toStdString(),
                                                                  std::move(project), std::nullopt);
    WEIR_ASSIGN(const auto engine,
                engine::Engine::start(workspace, {.firstConnectTimeout = firstConnectTimeout}));

    Moment moment;
    for (bool isRunning = false; !isRunning && engine->waitForChange(stop);) {
        WEIR_ASSIGN(isRunning, readInto(moment, *engine));
    }
    const auto start = SteadyClock::now();
    Result<> uploaded;
    const Worker uploader("measurement", [&](const std::stop_token &own) {
        uploaded = upload(*workspace, scenario, start, own);
    });
    LiveRun simulation(scenario);
    while (moment.seconds < scenario.seconds) {
        const double next = std::min(scenario.seconds, moment.seconds + LiveRun::sampleSeconds);
        const auto due = start + Milliseconds(std::llround(1000 * next));
        if (!sleepFor(std::chrono::ceil<Milliseconds>(due - SteadyClock::now()), stop)
            || stop.stop_requested())
            return fail(ErrorKind::Cancelled, "Stopped.");
        if (uploader.finished())
            WEIR_TRY(uploaded);
        WEIR_TRY(readInto(moment, *engine));
        simulation.advance(next - std::exchange(moment.seconds, next));
        for (std::size_t lane = 0; lane < LaneCount; ++lane)
            moment.simulated[lane] = simulation.station(Lane(lane)).totals().completed;
        report(moment);
    }
    return moment;
}

} // namespace weir::measurement
