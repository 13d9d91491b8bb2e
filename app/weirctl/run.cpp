#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/base/text.h"
#include "core/bus/backoff.h"
#include "core/engine/bus_monitor.h"
#include "core/engine/engine.h"

#include <thread>

namespace weir::app {
namespace {

using dedupe::Verdict;
using metrics::EngineSnapshot;
using metrics::StageStatus;
using State = StageStatus::State;

constexpr std::array<std::tuple<Verdict, const char *, const char *>, 5> verdicts = {
    {{Verdict::New, "new", "New"},
     {Verdict::Changed, "changed", "Changed"},
     {Verdict::Duplicate, "duplicate", "Duplicate"},
     {Verdict::Stale, "stale", "Stale"},
     {Verdict::DeadLettered, "dead_lettered", "Dead-lettered"}}};

json::Node toJson(const metrics::Tally &tally)
{
    json::Node counts = json::Node::object().add("received", tally.received());
    for (const auto &[verdict, key, heading] : verdicts)
        counts.add(key, tally[verdict]);
    return counts;
}

json::Node toJson(const EngineSnapshot &snapshot)
{
    json::Node stages = json::Node::object();
    for (const StageStatus &stage : snapshot.stages)
        stages.add(stage.name,
                   toJson(stage.dedupe.total)
                       .add("transactions", stage.usesTransactions
                                                ? json::Node::boolean(*stage.usesTransactions)
                                                : json::Node())
                       .add("outcome_unknown", stage.unknownOutcomes));
    return json::Node::object()
        .add("seconds", json::Node::real(snapshot.busySeconds()))
        .add("dedupe", toJson(snapshot.total()))
        .add("consumers", json::Node::object())
        .add("stages", std::move(stages));
}

void printSummary(const EngineSnapshot &snapshot)
{
    std::vector<std::vector<std::string>> rows = {{"Stage", "Received"}};
    for (const auto &[verdict, key, heading] : verdicts)
        rows.front().emplace_back(heading);
    for (const StageStatus &stage : snapshot.stages) {
        rows.push_back({stage.name, grouped(stage.dedupe.total.received())});
        for (const auto &[verdict, key, heading] : verdicts)
            rows.back().push_back(grouped(stage.dedupe.total[verdict]));
    }
    printTable(rows, 1);
    if (const double seconds = snapshot.busySeconds(); seconds > 0)
        printLine(
            fmt::format("\n{:.2f} s, {} messages a second", seconds,
                        grouped(std::int64_t(double(snapshot.total().received()) / seconds))));
}

/// Tells the operator, on standard error, what the engine is doing.
class Commentary
{
public:
    Commentary(const Invocation &invocation, bool untilIdle)
    {
        if (m_bar.isVisible() && untilIdle)
            m_monitor.emplace(invocation.workspace);
    }

    void update(const EngineSnapshot &snapshot)
    {
        for (const StageStatus &stage : snapshot.stages)
            mention(stage);
        const metrics::Tally total = snapshot.total();
        m_bar.show(total.received(), m_monitor ? total.received() + backlog(snapshot) : 0, [&] {
            return fmt::format("{} received, {} new or changed", grouped(total.received()),
                               grouped(total.forwarded()));
        });
    }

private:
    void mention(const StageStatus &stage)
    {
        std::string &last = m_said[stage.name];
        std::string note;
        if (stage.state == State::Reconnecting && stage.usesTransactions)
            note = stage.problem->message + " Connecting again.";
        else if (stage.waitsForLocks)
            note = fmt::format(
                "waiting for messages in {} that another or an earlier process has locked.",
                stage.input);
        else if (stage.state == State::Running && !*stage.usesTransactions)
            note = "running without transactions, which this bus does not have. After a failure an "
                   "output may repeat.";
        else if (stage.state == State::Running && !last.empty())
            note = "running again.";
        if (note.empty() || note == last)
            return;
        m_bar.wipe();
        printNote(fmt::format("{}: {}", stage.name, note));
        last = note;
    }

    std::int64_t backlog(const EngineSnapshot &snapshot)
    {
        const metrics::BusSnapshot bus = m_monitor->snapshot();
        const std::int64_t received = snapshot.total().received();
        if (std::exchange(m_countedAt, bus.readAt) != bus.readAt) {
            m_expected = received;
            for (const StageStatus &stage : snapshot.stages) {
                if (const dialect::EntityCounts *counts = bus.countsOf(stage.input))
                    m_expected += counts->active;
            }
        }
        return std::max<std::int64_t>(m_expected - received, 0);
    }

    ProgressBar m_bar{"Running"};
    std::optional<engine::BusMonitor> m_monitor;
    std::map<std::string, std::string> m_said;
    std::optional<Timestamp> m_countedAt;
    std::int64_t m_expected = 0;
};

Result<> firstFailure(const EngineSnapshot &snapshot)
{
    for (const StageStatus &stage : snapshot.stages) {
        if (stage.state == State::Failed)
            return fail(stage.problem->kind, "The stage '{}' stopped. {}", stage.name,
                        stage.problem->message);
    }
    return {};
}

} // namespace

Result<> runCommand(const Invocation &invocation, const RunArguments &arguments)
{
    WEIR_ASSIGN(const auto engine,
                engine::Engine::start(invocation.workspace,
                                      {arguments.only, arguments.untilIdle, bus::firstPatience}));
    printWarnings(invocation.workspace->warnings());
    bool isIdle = false;
    for (Commentary commentary(invocation, arguments.untilIdle);
         !isIdle && sleepFor(Milliseconds(20), invocation.stop);) {
        const EngineSnapshot snapshot = engine->snapshot();
        if (!firstFailure(snapshot))
            break;
        commentary.update(snapshot);
        isIdle = engine->isIdle();
    }
    for (engine->requestStop(); !engine->finished();)
        std::this_thread::sleep_for(Milliseconds(5));

    const EngineSnapshot snapshot = engine->snapshot();
    const Result<> outcome = firstFailure(snapshot);
    if (invocation.json)
        printJson(toJson(snapshot));
    else if (outcome || snapshot.total().received() > 0)
        printSummary(snapshot);
    if (outcome && arguments.untilIdle && !isIdle)
        return fail(ErrorKind::Cancelled, "Stopped before the inputs were empty.");
    return outcome;
}

} // namespace weir::app
