#include "ui/pages/overview/pipeline_view.h"

#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/parts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::ui {
namespace {

using Kind = PipelineGraph::Node::Kind;

constexpr int narrowestNode = 112;
constexpr int usualNode = 120;
constexpr int usualSubscription = 146; // The word shares its line with the dead letters.
constexpr int widestNode = 176;
constexpr int widestName = 260;
constexpr int narrowestGap = 46;
constexpr int rowPitch = PipelineNode::nodeHeight + 6;

} // namespace

PipelineView::PipelineView(const Console &console) : m_console(console), m_graph(project::Project())
{
    m_animation.setInterval(Milliseconds(50));
    m_animation.callOnTimeout(this, [this] { update(m_betweenNodes); });
    m_clock.start();
    connect(&console, &Console::projectChanged, this, &PipelineView::build);
    build();
}

void PipelineView::build()
{
    qDeleteAll(std::exchange(m_nodes, {}));
    m_graph = PipelineGraph(m_console.project());
    for (const PipelineGraph::Node &node : m_graph.nodes)
        m_nodes.emplace_back(makeNode(node))->show();
    setMinimumWidth(std::max(m_graph.columns * (narrowestNode + narrowestGap) - narrowestGap, 0));
    setFixedHeight(std::max(m_graph.rows, 1) * rowPitch - 4);
    refresh();
    arrange();
    update();
}

PipelineNode *PipelineView::makeNode(const PipelineGraph::Node &node)
{
    auto *widget = new PipelineNode(qt(node.name), this);
    if (node.kind == Kind::Topic) {
        widget->setToolTip(plainToolTip(qt(node.name)));
        return widget;
    }
    widget->setFocusPolicy(Qt::TabFocus);
    widget->setCursor(Qt::PointingHandCursor);
    if (!node.isEntity()) {
        widget->setToolTip(tr("Click for its figures and controls."));
        connect(widget, &QAbstractButton::clicked, this,
                [this, name = node.name] { emit stageWanted(name); });
        return widget;
    }
    const std::string &filter = m_console.project().entity(node.name)->filter;
    widget->setToolTip(plainToolTip(qt(node.name + (filter.empty() ? "" : "\n" + filter))
                                    + tr("\nClick to peek at its messages.")));
    connect(widget, &QAbstractButton::clicked, this, [this, widget, path = node.name] {
        emit messagesWanted({path, widget->alertWasClicked() ? dialect::SubQueue::DeadLetters
                                                             : dialect::SubQueue::Main});
    });
    return widget;
}

void PipelineView::refresh()
{
    for (std::size_t i = 0; i < m_nodes.size(); ++i) {
        const PipelineGraph::Node &node = m_graph.nodes[i];
        m_nodes[i]->setReading(node.isEntity() ? readEntity(node) : readStage(node));
    }
    m_rates = m_graph.rates(m_console.project(), m_console.shownTimeline());

    const bool flows =
        std::ranges::any_of(m_rates, [](std::optional<double> rate) { return rate > 0; });
    if (!flows || !isVisible())
        m_animation.stop();
    else if (!m_animation.isActive())
        m_animation.start();
    update(m_betweenNodes);
}

PipelineNode::Reading PipelineView::readEntity(const PipelineGraph::Node &node) const
{
    const project::Project &project = m_console.project();
    if (node.kind == Kind::Topic) {
        const auto count =
            std::ranges::count_if(m_graph.edges, [&](const PipelineGraph::Edge &edge) {
                return &m_graph.nodes[edge.from] == &node;
            });
        return {tr("Topic"), {}, countText(count, "subscription")};
    }
    const metrics::BusSnapshot &bus = m_console.bus();
    const dialect::EntityCounts *counts = bus.problem ? nullptr : bus.countsOf(node.name);
    PipelineNode::Reading reading{node.kind == Kind::Queue ? tr("Queue") : tr("Subscription"),
                                  missingFigure};
    if (!counts) {
        reading.unit = bus.readAt && !bus.problem ? tr("not on this bus") : QString();
        return reading;
    }
    reading.figure = countText(counts->active);
    reading.unit = tr("waiting");
    if (const dialect::EntitySettings *entity = project.entity(node.name);
        !entity->forwardTo.empty() && counts->active == 0) {
        reading.figure.clear();
        reading.unit = entity->filter.empty() ? tr("forwards all") : cellText(entity->filter);
    }
    if (counts->deadLetters > 0)
        reading.alert = tr("%1 dead").arg(countText(counts->deadLetters));
    return reading;
}

PipelineNode::Reading PipelineView::readStage(const PipelineGraph::Node &node) const
{
    const metrics::StageStatus *status = m_console.shownStages().stage(node.name);
    const project::ConsumerSettings *consumer = m_console.project().consumer(node.name);
    const auto [word, ink] = describeStage(m_console, node.name);
    PipelineNode::Reading reading{.kind = tr("Dedupe stage"), .figure = word, .state = ink};
    if (consumer)
        reading.kind = tr("%1 × %2").arg(qt(consumer->handler.name),
                                         countText(m_console.shownConcurrency(node.name)));
    if (!status || status->state != metrics::StageStatus::State::Running
        || status->hasPausedItself())
        return reading;
    if (const auto latency = status->consumer ? status->consumer->latency(0.95) : std::nullopt) {
        reading.figure = durationText(latency);
        reading.unit = tr("p95");
    } else if (const auto share =
                   m_console.shownTimeline().recent(node.name).tally.duplicateShare()) {
        reading.figure = percentText(share);
        reading.unit = tr("duplicates");
    }
    return reading;
}

// The columns share the room by what their names need.
std::vector<int> PipelineView::columnWidths() const
{
    std::vector<int> widths(m_graph.columns);
    for (std::size_t i = 0; i < m_nodes.size(); ++i) {
        const PipelineGraph::Node &node = m_graph.nodes[i];
        const int least = node.kind == Kind::Subscription ? usualSubscription : usualNode;
        widths[node.column] = std::max(widths[node.column],
                                       std::clamp(m_nodes[i]->widthForName(), least, widestName));
    }
    const int room = width() - (m_graph.columns - 1) * narrowestGap;
    const int wanted = std::reduce(widths.begin(), widths.end());
    for (int &each : widths)
        each = std::min(each * room / wanted, std::max(each, widestNode));
    return widths;
}

void PipelineView::arrange()
{
    const std::vector<int> widths = columnWidths();
    const double gap = double(width() - std::reduce(widths.begin(), widths.end()))
                       / std::max(m_graph.columns - 1, 1);
    m_betweenNodes = rect();
    for (std::size_t i = 0; i < m_nodes.size(); ++i) {
        const PipelineGraph::Node &node = m_graph.nodes[i];
        const double left =
            std::reduce(widths.begin(), widths.begin() + node.column) + node.column * gap;
        m_nodes[i]->setGeometry(int(left), int(node.row * rowPitch), widths[node.column],
                                PipelineNode::nodeHeight);
        m_betweenNodes -= m_nodes[i]->geometry();
    }
    m_paths.clear();
    for (const auto &[from, to] : m_graph.edges) {
        const QRectF source = m_nodes[from]->geometry();
        const QRectF target = m_nodes[to]->geometry();
        const QPointF start(source.right(), source.center().y());
        const QPointF end(target.left() - 6, target.center().y());
        const double middle = (start.x() + end.x()) / 2;
        m_paths.emplace_back(start).cubicTo({middle, start.y()}, {middle, end.y()}, end);
    }
}

void PipelineView::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < m_paths.size(); ++i) {
        const QPainterPath &path = m_paths[i];
        const QPointF end = path.currentPosition();
        painter.strokePath(path, QPen(color(Ink::Control), 1.5));
        painter.setPen(Qt::NoPen);
        painter.setBrush(color(Ink::Control));
        painter.drawPolygon(
            QPolygonF({end + QPointF(5, 0), end + QPointF(-2, -4), end + QPointF(-2, 4)}));
        if (m_rates[i])
            paintFlow(painter, path, *m_rates[i]);
    }
}

// Each tenfold of the rate adds a dot, so that a trickle and a flood can be told apart.
void PipelineView::paintFlow(QPainter &painter, const QPainterPath &path, double rate) const
{
    const int dots = rate > 0 ? std::clamp(int(std::log10(rate)) + 1, 1, 5) : 0;
    const double phase = double(m_clock.elapsed()) / 1400;
    for (int dot = 0; dot < dots; ++dot)
        paintDot(painter, path.pointAtPercent(std::fmod(phase + double(dot) / dots, 1)),
                 Ink::Accent, 2.5);

    const QRect span = path.boundingRect().toRect();
    if (span.height() < 4)
        paintText(painter, {span.left(), span.top() - 22, span.width() + 6, 16}, rateText(rate),
                  {Ink::Muted, 11, false, Qt::AlignHCenter});
}

void PipelineView::hideEvent(QHideEvent *)
{
    m_animation.stop();
}

} // namespace weir::ui
