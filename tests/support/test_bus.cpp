#include "tests/support/test_bus.h"

#include "core/support/text.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

std::string listed(const std::vector<std::pair<const char *, std::int64_t>> &counts)
{
    std::vector<std::string> parts;
    for (const auto &[name, count] : counts) {
        if (count > 0)
            parts.push_back(fmt::format("{} {}", name, count));
    }
    return joined(parts, ", ");
}

} // namespace

std::string stageProject(std::string_view stageSettings)
{
    return fmt::format("[queues.in]\n[queues.out]\n"
                       "[[dedupe]]\nname = 'stage'\nfrom = 'in'\nto = 'out'\n{}",
                       stageSettings);
}

TestBus::TestBus(std::string_view project, Transactions transactions, std::int64_t sequenceBase)
    : m_options{.storePath = m_folder.path("bus.sqlite"),
                .offersTransactions = transactions == Transactions::Offered,
                .clock = [this] { return now() + Milliseconds(m_offsetMs); }}
{
    m_options.sequenceBase = sequenceBase;
    restart(project);
}

std::shared_ptr<const workspace::Workspace> TestBus::workspaceVia(std::uint16_t port) const
{
    bus::Endpoint target = endpoint();
    target.port = port;
    return std::make_shared<workspace::Workspace>(m_folder.path("data"), m_project, target);
}

std::unique_ptr<bus::Connection> TestBus::connect() const
{
    return must(m_workspace->connect({}));
}

void TestBus::restart(std::string_view project)
{
    m_sandbox.reset();
    if (!project.empty())
        m_project = must(project::Project::parse(project, "test"));
    m_options.entities = m_project.topology();
    m_sandbox = must(sandbox::Sandbox::start(m_options));
    m_workspace = workspaceVia(endpoint().port);
}

metrics::EngineSnapshot TestBus::runUntilIdle() const
{
    return testing::runUntilIdle(m_workspace);
}

std::shared_ptr<const workspace::Workspace> deskAt(const std::string &dataFolder,
                                                   const workspace::Workspace &other)
{
    return std::make_shared<workspace::Workspace>(dataFolder, other.project(),
                                                  must(other.endpoint()));
}

metrics::EngineSnapshot runUntilIdle(const std::shared_ptr<const workspace::Workspace> &workspace)
{
    const auto engine = must(engine::Engine::start(workspace, {.detectsIdle = true}));
    waitForIdle(*engine);
    return engine->snapshot();
}

void waitForIdle(const engine::Engine &engine)
{
    waitUntil([&engine] {
        for (const metrics::StageStatus &stage : engine.snapshot().stages) {
            if (stage.state == metrics::StageStatus::State::Failed)
                giveUp(stage.problem->message);
        }
        return engine.isIdle();
    });
}

std::string textOf(const metrics::Tally &tally)
{
    using enum dedupe::Verdict;
    return listed({{"new", tally[New]},
                   {"changed", tally[Changed]},
                   {"duplicate", tally[Duplicate]},
                   {"stale", tally[Stale]},
                   {"dead", tally[DeadLettered]}});
}

std::string textOf(const metrics::StageStatus &consumer)
{
    const metrics::ConsumerTally &tally = consumer.consumer->total;
    return listed({{"completed", tally.completed},
                   {"retried", tally.retried},
                   {"stale", tally.stale},
                   {"dead", tally.deadLettered}});
}

} // namespace weir::testing
