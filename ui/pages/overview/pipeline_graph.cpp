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

} // namespace

PipelineGraph::PipelineGraph(const project::Project &project)
{
    std::map<std::string, std::size_t> indexOf;
    for (const dialect::EntitySettings &entity : project.entities) {
        indexOf[entity.path] = nodes.size();
        nodes.push_back({Kind(entity.kind), entity.path});
    }
    for (const dialect::EntitySettings &entity : project.entities) {
        if (entity.kind == dialect::EntityKind::Subscription)
            edges.push_back({indexOf[dialect::topLevelEntity(entity.path)], indexOf[entity.path]});
        if (!entity.forwardTo.empty())
            edges.push_back({indexOf[entity.path], indexOf[entity.forwardTo]});
    }
    for (const project::DedupeSettings &stage : project.dedupeStages) {
        edges.insert(edges.end(),
                     {{indexOf[stage.from], nodes.size()}, {nodes.size(), indexOf[stage.to]}});
        nodes.push_back({Kind::Dedupe, stage.name});
    }
    for (const project::ConsumerSettings &consumer : project.consumers) {
        edges.push_back({indexOf[consumer.from], nodes.size()});
        if (!consumer.to.empty())
            edges.push_back({nodes.size(), indexOf[consumer.to]});
        nodes.push_back({Kind::Consumer, consumer.name});
    }

    assignColumns();
    std::vector<bool> placed(nodes.size());
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].column == 0)
            assignRows(node, placed);
    }
}

// A project has no circles, so this settles.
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
        if (nodes[to].kind == Kind::Consumer) {
            const metrics::Timeline::Recent recent = timeline.recent(nodes[to].name);
            arriving[to] = {recent.rate(recent.handled.completed)};
            rates.emplace_back(recent.rate(recent.handled.settled()));
            continue;
        }
        if (nodes[to].kind == Kind::Dedupe) {
            const metrics::Timeline::Recent recent = timeline.recent(nodes[to].name);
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
