#include "tests/support/engine_elsewhere.h"

#include "core/engine/team/roster.h"
#include "core/project/workspace/topology.h"
#include "tests/support/testing.h"

namespace weir::testing {

void giveTeamLogs(const workspace::Workspace &workspace)
{
    must(workspace::createTeamLogs(workspace, must(workspace::planTopology(workspace, {})),
                                   [](const dialect::TeamLog &) {}, {}));
}

std::shared_ptr<const workspace::Workspace> bareDeskAt(const std::string &dataFolder,
                                                       const TestBus &bus)
{
    return must(workspace::Workspace::open(
        {.dataFolder = dataFolder, .bus = bus.endpoint().connectionString()}));
}

EngineElsewhere::EngineElsewhere(const TestBus &bus, const Texts &only)
    : m_workspace(deskAt(m_folder.path("data"), *bus)),
      m_engine(must(engine::Engine::start(m_workspace, {.only = only, .joinsTeam = true})))
{
    waitUntilSeenAs("running");
}

void EngineElsewhere::feed(const std::vector<Message> &messages) const
{
    const auto received = [this] { return statusOf(*m_engine).dedupe.total.received(); };
    const std::int64_t expected = received() + std::ssize(messages);
    send(*m_workspace, "in", messages);
    waitUntil([&] { return received() == expected; });
}

void EngineElsewhere::stop()
{
    m_engine->stopAndWait();
    waitUntilSeenAs("stopped");
}

void EngineElsewhere::waitUntilSeenAs(const std::string &state) const
{
    team::Channel channel(*m_workspace, {});
    team::Roster roster(channel);
    waitUntil([&] {
        must(roster.update());
        return std::ranges::any_of(roster.engines(), [&](const team::EngineReport &engine) {
            return engine.runsFrom(m_workspace->dataFolder()) && nameOf(engine.state) == state;
        });
    });
}

} // namespace weir::testing
