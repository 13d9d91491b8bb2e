#include "ui/pages/overview/overview_tiles.h"

#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/tile.h"

namespace weir::ui {
namespace {

/// A total over entities, and the one that has most of it.
struct Spread
{
    std::int64_t total = 0;
    std::int64_t most = 0;
    int places = 0;
    std::string where;

    void add(const std::string &path, std::int64_t count)
    {
        total += count;
        places += count > 0 ? 1 : 0;
        if (count > most)
            std::tie(most, where) = std::tie(count, path);
    }

    QString text(const QString &whenNone) const
    {
        if (places == 0)
            return whenNone;
        return (places == 1 ? OverviewTiles::tr("in %1") : OverviewTiles::tr("most in %1"))
            .arg(qt(where).replace("/Subscriptions/", "/"));
    }
};

} // namespace

OverviewTiles::OverviewTiles(const Console &console)
    : m_console(console), m_throughput(new Tile(tr("Throughput"), Ink::Received)),
      m_duplicates(new Tile(tr("Duplicate rate so far"), Ink::Text)),
      m_forwarded(new Tile(tr("Changes forwarded"), Ink::Completed)),
      m_backlog(new Tile(tr("Backlog"), Ink::Muted)),
      m_deadLetters(new Tile(tr("Dead letters"), Ink::DeadLettered))
{
    setLayout(makeRow({m_throughput, m_duplicates, m_forwarded, m_backlog, m_deadLetters},
                      {.margins = noMargins, .spacing = 12}));
    connect(m_backlog, &Tile::clicked, this, [this] {
        if (!m_deepestInput.empty())
            emit messagesWanted({m_deepestInput});
    });
    connect(m_deadLetters, &Tile::clicked, this, [this] {
        if (m_console.bus().errorQueues.contains(m_mostDeadLetters))
            emit messagesWanted({m_mostDeadLetters});
        else if (const dialect::EntityCounts *counts = m_console.bus().countsOf(m_mostDeadLetters))
            emit messagesWanted(
                {m_mostDeadLetters, counts->transferDeadLetters > counts->deadLetters
                                        ? dialect::SubQueue::TransferDeadLetters
                                        : dialect::SubQueue::DeadLetters});
    });
}

void OverviewTiles::refresh()
{
    using dedupe::Verdict;
    const metrics::Timeline &timeline = m_console.shownTimeline();
    const metrics::Tally &total = timeline.total();
    const metrics::Timeline::Recent recent = timeline.recent();
    const bool isRunning = timeline.samples().back().judged && recent.isKnown;

    m_throughput->setFigure(
        isRunning ? rateText(recent.rate(recent.tally.received() + recent.handled.settled()))
                  : missingFigure,
        tr("%1 through all stages")
            .arg(countText(total.received() + timeline.totalHandled().settled())));
    QString heldBack = countText(total[Verdict::Duplicate], "duplicate");
    if (total[Verdict::Stale] > 0)
        heldBack += tr(", %1 stale").arg(countText(total[Verdict::Stale]));
    m_duplicates->setFigure(percentText(total.duplicateShare()), heldBack);
    m_forwarded->setFigure(
        countText(total.forwarded()),
        tr("%1 new, %2 changed")
            .arg(countText(total[Verdict::New]), countText(total[Verdict::Changed])));
    refreshDepths();
}

void OverviewTiles::refreshDepths()
{
    const metrics::BusSnapshot &bus = m_console.bus();
    const bool isKnown = bus.readAt && !bus.problem;
    Spread backlog;
    Spread deadLetters;
    if (isKnown) {
        for (const std::string &input : m_console.project().stageInputs()) {
            if (const dialect::EntityCounts *counts = bus.countsOf(input))
                backlog.add(input, counts->active);
        }
        for (const auto &[settings, counts, isDisabled] : bus.entities)
            deadLetters.add(settings.path,
                            counts.deadLetters + counts.transferDeadLetters
                                + (bus.errorQueues.contains(settings.path) ? counts.active : 0));
    }
    const auto show = [&](Tile *tile, const Spread &spread, const QString &whenNone) {
        tile->setFigure(isKnown ? countText(spread.total) : missingFigure,
                        isKnown ? spread.text(whenNone) : tr("no counts from the bus"));
        tile->setOpensMessages(spread.total > 0);
        return spread.where;
    };
    m_deepestInput = show(m_backlog, backlog, tr("nothing waits for a stage"));
    m_mostDeadLetters = show(m_deadLetters, deadLetters, tr("none on this bus"));
}

} // namespace weir::ui
