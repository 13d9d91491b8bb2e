#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/operations/monitoring/alert_monitor.h"
#include "core/support/text.h"

namespace weir::app {

Result<> metricsCommand(const Invocation &invocation, const std::optional<double> &hours)
{
    WEIR_ASSIGN(const metrics::History history, monitoring::openHistory(*invocation.workspace));
    WEIR_ASSIGN(const metrics::Totals totals,
                hours ? history.totalsSince(now() - Milliseconds(std::int64_t(*hours * 3'600'000)))
                      : history.totals());
    Rows rows{{"Stage", "Forwarded", "Held back", "Completed", "Retried", "Dead-lettered"}};
    for (const auto &[stage, counts] : totals) {
        const auto &[judged, handled] = counts;
        const std::array<std::pair<const char *, std::int64_t>, 5> figures{
            {{"forwarded", judged.forwarded()},
             {"held_back", judged.heldBack() + handled.stale},
             {"completed", handled.completed},
             {"retried", handled.retried},
             {"dead_lettered", judged[dedupe::Verdict::DeadLettered] + handled.deadLettered}}};
        json::Node line = json::Node::object().add("stage", stage);
        rows.push_back({stage});
        for (const auto &[key, count] : figures) {
            line.add(key, count);
            rows.back().push_back(grouped(count));
        }
        if (invocation.json)
            printJson(line);
    }
    if (!invocation.json)
        totals.empty() ? printNote("No stage has done anything on this bus in that time.")
                       : printTable(rows, 1);
    return {};
}

} // namespace weir::app
