#pragma once

#include "ui/live/console.h"
#include "ui/pages/overview/pipeline_graph.h"
#include "ui/pages/overview/pipeline_node.h"

#include <QElapsedTimer>
#include <QPainterPath>

namespace weir::ui {

/// The project as a live diagram: depths in the boxes, rates and moving dots on the arrows.
class PipelineView : public QWidget
{
    Q_OBJECT

public:
    explicit PipelineView(const Console &console);

    void refresh();

signals:
    void messagesWanted(const weir::dialect::Address &address);
    void stageWanted(const std::string &name);

protected:
    void resizeEvent(QResizeEvent *) override { arrange(); }
    void paintEvent(QPaintEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    void build();
    void arrange();
    PipelineNode *makeNode(const PipelineGraph::Node &node);
    PipelineNode::Reading readEntity(const PipelineGraph::Node &node) const;
    PipelineNode::Reading readStage(const PipelineGraph::Node &node) const;
    std::vector<int> columnWidths() const;
    void paintFlow(QPainter &painter, const QPainterPath &path, double rate) const;

    const Console &m_console;
    PipelineGraph m_graph;
    std::vector<PipelineNode *> m_nodes;
    std::vector<QPainterPath> m_paths;
    std::vector<std::optional<double>> m_rates;
    QRegion m_betweenNodes;
    QTimer m_animation;
    QElapsedTimer m_clock;
};

} // namespace weir::ui
