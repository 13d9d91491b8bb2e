#include "app/weirctl/engine_json.h"

#include "app/weirctl/terminal.h"

namespace weir::app {
namespace {

using json::Node;

Node toJson(const metrics::Tally &tally)
{
    Node counts = Node::object().add("received", tally.received());
    for (const auto &[verdict, key, heading] : verdicts)
        counts.add(key, tally[verdict]);
    return counts;
}

Node toJson(const metrics::ConsumerFigures &figures)
{
    Node latency = Node::object();
    for (const int percentile : {50, 95, 99}) {
        const std::optional<double> seconds = figures.latency(percentile / 100.0);
        latency.add(fmt::format("p{}", percentile), seconds ? Node::real(*seconds) : Node());
    }
    return Node::object()
        .add("completed", figures.total.completed)
        .add("retried", figures.total.retried)
        .add("dead_lettered", figures.total.deadLettered)
        .add("stale", figures.total.stale)
        .add("paused", Node::boolean(figures.pausedAfter > 0))
        .add("last_failure", textOrNull(figures.lastFailure))
        .add("latency_s", std::move(latency));
}

Node toJson(const metrics::FolderStatus &folder)
{
    Node files = Node::array();
    for (const metrics::FileOutcome &file : folder.recent)
        files.children.push_back(Node::object()
                                     .add("file", file.name)
                                     .add("moved_to", file.movedTo)
                                     .add("rows", file.rows)
                                     .add("reason", textOrNull(file.reason)));
    return Node::object()
        .add("process", folder.process)
        .add("folder", folder.folder)
        .add("sent", folder.sent)
        .add("rejected", folder.rejected)
        .add("problem", textOrNull(folder.problem ? folder.problem->message : ""))
        .add("files", std::move(files));
}

} // namespace

Node countsToJson(const metrics::StageStatus &stage)
{
    Node counts = stage.consumer ? toJson(*stage.consumer) : toJson(stage.dedupe.total);
    if (!stage.consumer)
        counts.add("deleted", stage.dedupe.deleted)
            .add("resending", textOrNull(stage.whyResending));
    Node warnings = Node::object();
    for (const auto &[topic, text] : stage.warnings)
        warnings.add(topic, text);
    return counts
        .add("transactions",
             stage.usesTransactions ? Node::boolean(*stage.usesTransactions) : Node())
        .add("outcome_unknown", stage.unknownOutcomes)
        .add("warnings", std::move(warnings));
}

Node identityToJson(const team::EngineReport &engine)
{
    return Node::object()
        .add("id", engine.id)
        .add("host", engine.host)
        .add("user", engine.user)
        .add("folder", engine.dataFolder);
}

Node toJson(const metrics::EngineSnapshot &snapshot)
{
    Node stages = Node::object();
    Node consumers = Node::object();
    for (const metrics::StageStatus &stage : snapshot.stages)
        (stage.consumer ? consumers : stages).add(stage.name, countsToJson(stage));
    Node feeds = Node::array();
    for (const metrics::FolderStatus &folder : snapshot.folders)
        feeds.children.push_back(toJson(folder));
    return Node::object()
        .add("seconds", Node::real(snapshot.busySeconds()))
        .add("dedupe", toJson(snapshot.total()))
        .add("consumers", std::move(consumers))
        .add("stages", std::move(stages))
        .add("feeds", std::move(feeds));
}

} // namespace weir::app
