#pragma once

#include "ui/live/letter_browser.h"

#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>

namespace weir::ui {

class LetterDetails;
class LetterList;

/// One queue's messages, dead or active: search and filter, the list, properties and body.
class LetterPanes : public QWidget
{
    Q_OBJECT

public:
    LetterPanes(std::shared_ptr<const workspace::Workspace> workspace, bool areActive);

    LetterBrowser &browser() { return m_browser; }
    LetterList &list() const { return *m_list; }
    LetterDetails &details() const { return *m_details; }
    QLineEdit *searchField() const { return m_search; }

    void setQuery(const QString &text, const QString &filter);
    /// Shows the browser's listing, or one cause of it. The owner calls it after each listing.
    void showLetters(const std::optional<deadletters::Cause> &cause = {});
    void setCountOnBus(std::optional<std::int64_t> count);
    void rescan();

signals:
    void refreshWanted();

private:
    void connectParts();
    void applyQuery();
    void showFilterRemark();
    void showState();
    QString freshness() const;
    QString emptyText() const;

    LetterBrowser m_browser;
    LetterList *m_list;
    LetterDetails *m_details;
    QLineEdit *m_search;
    QLineEdit *m_filter;
    QLabel *m_filterProblem;
    QLabel *m_freshness;
    QPushButton *m_columns;
    QPushButton *m_scan;
    QProgressBar *m_progress;
    std::optional<std::int64_t> m_countOnBus;
    bool m_showsOneCause = false;
    QString m_syntaxProblem;
    QTimer m_typing;
};

} // namespace weir::ui
