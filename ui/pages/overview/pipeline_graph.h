#pragma once

#include "core/engine/metrics/timeline.h"
#include "core/project/project.h"

namespace weir::ui {

/// A project's entities and stages, placed on a grid so that messages flow from left to right.
struct PipelineGraph
{
    struct Node
    {
        enum class Kind { Queue, Topic, Subscription, Dedupe, Consumer };

        Kind kind;
        std::string name; ///< An entity's path or a stage's name.
        int column = 0;
        double row = 0;

        bool isEntity() const { return kind <= Kind::Subscription; }
    };

    struct Edge
    {
        std::size_t from;
        std::size_t to;
    };

    explicit PipelineGraph(const project::Project &project);

    /// Messages a second along each edge. The bus reports no rates, so they are known only where
    /// they follow from a stage's own counts.
    std::vector<std::optional<double>> rates(const project::Project &project,
                                             const metrics::Timeline &timeline) const;

    std::vector<Node> nodes;
    std::vector<Edge> edges; ///< Those into a node come before those out of it.
    int columns = 0;
    int rows = 0;

private:
    void assignColumns();
    double assignRows(std::size_t node, std::vector<bool> &placed);
};

} // namespace weir::ui
