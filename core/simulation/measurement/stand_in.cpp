#include "core/simulation/measurement/stand_in.h"

#include "core/simulation/station.h"

#include <thread>

namespace weir::measurement {
namespace {

using namespace simulation;

constexpr const char *handlerName = "@stand-in";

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

} // namespace

handlers::Settings standInFor(const Scenario &scenario, Lane lane)
{
    return {.name = handlerName, .command = {scenario.toJson(), std::to_string(lane)}};
}

} // namespace weir::measurement
