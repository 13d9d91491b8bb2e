#pragma once

#include "ui/live/letter_browser.h"
#include "ui/pages/page.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace weir::ui {

class CauseList;
class Console;
class LetterActions;
class LetterDetails;
class LetterList;
class QueueList;

/// The workbench: from a count to a cause to one message, and from there to a replay.
class DeadLettersPage : public Page
{
    Q_OBJECT

public:
    explicit DeadLettersPage(Console &console);

    void openQueue(const dialect::Address &queue);
    /// With these in the search field and the filter field.
    void openMatches(const dialect::Address &queue, const QString &text, const QString &filter);
    QList<QAction *> commands() const;

    QWidget *makeToolbar() override;
    void refresh() override;
    QLineEdit *filterField() const override { return m_search; }

signals:
    void historyWanted(std::int64_t job);

protected:
    void showEvent(QShowEvent *event) override;

private:
    QWidget *makeLetterPanes();
    void connectParts();
    void followBus();
    void applyQuery();
    void showFilterRemark();
    void showLetters();
    void showState();
    QString freshness() const;
    QString emptyText() const;

    Console &m_console;
    LetterBrowser m_browser;
    QueueList *m_queues;
    CauseList *m_causes;
    LetterList *m_list;
    LetterDetails *m_details;
    LetterActions *m_actions;
    QLineEdit *m_search;
    QLineEdit *m_filter;
    QLabel *m_filterProblem;
    QLabel *m_problem;
    QLabel *m_notice;
    QLabel *m_freshness;
    QPushButton *m_scan;
    QProgressBar *m_progress;
    QString m_fileProblem;
    QString m_syntaxProblem;
    QTimer m_typing;
};

} // namespace weir::ui
