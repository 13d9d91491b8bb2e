#include "ui/pages/overview/pipeline_graph.h"

#include <QRegularExpression>

#include <algorithm>

namespace weir::ui {
namespace {

using Kind = PipelineGraph::Node::Kind;

struct Flow
{
    double changes = 0;
    double duplicates = 0;
};

std::optional<Flow> throughFilter(std::optional<Flow> flow, const std::string &filter)
{
    static const QRegularExpression changesOnly(R"(^\s*(?i:IsDuplicate)\s*=\s*'FALSE'\s*$)");
    if (!flow || filter.empty())
        return flow;
    return changesOnly.match(QString::fromStdString(filter)).hasMatch()
               ? std::optional(Flow{flow->changes})
               : std::nullopt;
}

bool leadsTo(const std::vector<std::vector<std::size_t>> &next, std::size_t start, std::size_t goal)
{
    std::set<std::size_t> reached{start};
    for (std::vector<std::size_t> open{start}; !open.empty();) {
        const std::size_t node = open.back();
        open.pop_back();
        for (const std::size_t other : next[node]) {
            if (reached.insert(other).second)
                open.push_back(other);
        }
    }
    return reached.contains(goal);
}

} // namespace

PipelineGraph::PipelineGraph(const project::Project &project)
{
    for (const dialect::EntitySettings &entity : project.entities)
        nodes.push_back({Kind(entity.kind), entity.path});
    std::vector<std::vector<std::size_t>> next(nodes.size() + project.stageNames().size());
    const auto indexOf = [&project](const std::string &path) -> std::optional<std::size_t> {
        const dialect::EntitySettings *entity = path.empty() ? nullptr : project.entity(path);
        return entity ? std::optional<std::size_t>(entity - project.entities.data()) : std::nullopt;
    };
    // A project has no circles, but the outlines of several engines may make one.
    const auto link = [&](std::optional<std::size_t> from, std::optional<std::size_t> to) {
        if (!from || !to || leadsTo(next, *to, *from))
            return;
        next[*from].push_back(*to);
        edges.push_back({*from, *to});
    };
    for (const dialect::EntitySettings &entity : project.entities) {
        if (entity.kind == dialect::EntityKind::Subscription)
            link(indexOf(dialect::topLevelEntity(entity.path)), indexOf(entity.path));
        link(indexOf(entity.path), indexOf(entity.forwardTo));
    }
    const auto addStage = [&](Kind kind, const auto &stage) {
        link(indexOf(stage.from), nodes.size());
        link(nodes.size(), indexOf(stage.to));
        nodes.push_back({kind, stage.name});
    };
    for (const project::DedupeSettings &stage : project.dedupeStages)
        addStage(Kind::Dedupe, stage);
    for (const project::ConsumerSettings &consumer : project.consumers)
        addStage(Kind::Consumer, consumer);

    assignColumns();
    std::vector<bool> placed(nodes.size());
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].column == 0)
            assignRows(node, placed);
    }
}

// The edges make no circle, so this settles.
void PipelineGraph::assignColumns()
{
    for (bool moved = true; std::exchange(moved, false);) {
        for (const auto &[from, to] : edges) {
            const int column = std::max(nodes[to].column, nodes[from].column + 1);
            moved = std::exchange(nodes[to].column, column) != column || moved;
        }
    }
    std::ranges::stable_sort(edges, {},
                             [this](const Edge &edge) { return nodes[edge.from].column; });
    for (const Node &node : nodes)
        columns = std::max(columns, node.column + 1);
}

// Each end of a branch takes a row, and a node that branches sits in the middle of its branches.
double PipelineGraph::assignRows(std::size_t node, std::vector<bool> &placed)
{
    placed[node] = true;
    std::vector<double> below;
    for (const auto &[from, to] : edges) {
        if (from == node && !placed[to])
            below.push_back(assignRows(to, placed));
    }
    return nodes[node].row = below.empty() ? rows++ : (below.front() + below.back()) / 2;
}

std::vector<std::optional<double>> PipelineGraph::rates(const project::Project &project,
                                                        const metrics::Timeline &timeline) const
{
    std::vector<std::optional<Flow>> arriving(nodes.size());
    std::vector<std::optional<double>> rates;
    for (const auto &[from, to] : edges) {
        const metrics::Timeline::Recent recent =
            nodes[to].isEntity() ? metrics::Timeline::Recent() : timeline.recent(nodes[to].name);
        if (!nodes[to].isEntity() && !recent.isKnown) {
            rates.emplace_back();
            continue;
        }
        if (nodes[to].kind == Kind::Consumer) {
            arriving[to] = {recent.rate(recent.handled.completed)};
            rates.emplace_back(recent.rate(recent.handled.settled()));
            continue;
        }
        if (nodes[to].kind == Kind::Dedupe) {
            const auto stage = std::ranges::find(project.dedupeStages, nodes[to].name,
                                                 &project::DedupeSettings::name);
            const bool tags = stage->duplicates == project::DedupeSettings::Duplicates::Tag;
            arriving[to] = {recent.rate(recent.tally.forwarded()),
                            tags ? recent.rate(recent.tally.heldBack()) : 0};
            rates.emplace_back(recent.rate(recent.tally.received()));
            continue;
        }
        const std::optional<Flow> flow = throughFilter(arriving[from], project.entities[to].filter);
        rates.push_back(flow ? std::optional(flow->changes + flow->duplicates) : std::nullopt);
        if (const Flow before = arriving[to].value_or(Flow()); flow)
            arriving[to] = {before.changes + flow->changes, before.duplicates + flow->duplicates};
    }
    return rates;
}

} // namespace weir::ui
