#pragma once

#include "core/bus/dialect/address.h"
#include "core/operations/deadletters/letter.h"
#include "ui/pages/page.h"

class QLabel;

namespace weir::ui {

class CauseList;
class CauseNotes;
class Console;
class LetterActions;
class LetterBrowser;
class LetterPanes;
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
    /// With all that failed in this way selected, and the letter `origin` on show.
    void openCause(const dialect::Address &queue, const deadletters::Cause &cause,
                   std::int64_t origin);
    QList<QAction *> commands() const;

    QWidget *makeToolbar() override;
    void refresh() override;
    QLineEdit *filterField() const override;

signals:
    void historyWanted(std::int64_t job);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void connectParts();
    void connectNotes();
    void showNotes();
    void followBus();
    void showState();

    Console &m_console;
    QueueList *m_queues;
    CauseList *m_causes;
    LetterPanes *m_panes;
    LetterBrowser &m_browser;
    LetterActions *m_actions;
    CauseNotes *m_notes;
    QAction *m_editNote = nullptr;
    QLabel *m_problem;
    QLabel *m_notice;
    QString m_fileProblem;
};

} // namespace weir::ui
