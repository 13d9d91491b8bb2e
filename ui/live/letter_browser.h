#pragma once

#include "ui/live/background_task.h"
#include "ui/live/letter_source.h"

#include <QTimer>
#include <atomic>

namespace weir::ui {

/// Scans one queue into its cache, and lists what a query finds there, also while the
/// scan goes on. GUI thread only; nothing waits.
class LetterBrowser : public QObject
{
    Q_OBJECT

public:
    LetterBrowser(std::shared_ptr<const workspace::Workspace> workspace, bool areActive);

    const LetterSource &source() const { return m_source; }
    bool isOpen() const { return !m_source.queue.entity.empty(); }
    /// False where a scan holds the messages for a moment.
    bool scansUnasked() const;
    /// Shows what is cached at once, and scans if it may.
    void open(const dialect::Address &queue);
    /// Reads the cache again.
    void list();
    void scan();
    void cancelScan() { m_scan.requestStop(); }
    void setQuery(deadletters::Query query);

    bool isScanning() const { return m_scan.isRunning(); }
    /// The listing is of an earlier query, or of less than has been scanned.
    bool isListing() const { return m_list.isRunning(); }
    std::int64_t seen() const { return *m_seen; }
    const std::optional<Error> &problem() const { return m_problem; }
    /// Why the letters cannot be judged by the query; the listing is then of an earlier one.
    const std::optional<Error> &refusal() const { return m_refusal; }
    const deadletters::Listing &listing() const { return *m_listing; }

signals:
    void listed();
    void progressed();
    void scanEnded();

private:
    void follow();

    LetterSource m_source;
    deadletters::Query m_query;
    std::shared_ptr<const deadletters::Listing> m_listing;
    std::shared_ptr<std::atomic<std::int64_t>> m_seen;
    std::int64_t m_seenWhenListed = 0;
    SteadyClock::time_point m_nextList;
    std::optional<Error> m_problem;
    std::optional<Error> m_refusal;
    BackgroundTask m_scan;
    BackgroundTask m_list;
    QTimer m_follower;
};

} // namespace weir::ui
