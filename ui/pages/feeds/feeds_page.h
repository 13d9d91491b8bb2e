#pragma once

#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/pages/feeds/ledger_lookup.h"
#include "ui/pages/page.h"

class QComboBox;
class QLabel;

namespace weir::ui {

class ArrivalBoard;
class ChangedFields;
class ChangeList;
class HeldBanner;

/// A dedupe stage's ledger: whether a feed arrived, what changed, and what disappeared.
class FeedsPage : public Page
{
    Q_OBJECT

public:
    /// `projectFile` is empty if the project has none.
    FeedsPage(const Console &console, std::string projectFile);

    void refresh() override;
    QLineEdit *filterField() const override { return m_filter; }
    /// Shows its newest arrival, in the stage that has it, as soon as one has.
    void reveal(const std::string &process) { revealIn({}, process); }
    /// Looks in that stage first. Either may be empty.
    void revealIn(const std::string &stage, const std::string &process);

signals:
    void keyWanted(const std::string &stage, const weir::dedupe::Key &key);
    void feedWanted();
    void pipelineWanted();
    /// The window should load it again, say this, and start the engine if it `restarts`.
    void projectEdited(const QString &notice, bool restarts);

protected:
    void showEvent(QShowEvent *event) override;

private:
    QLayout *makeFilterRow();
    QWidget *makeEmptyState();
    void connectParts();
    void listStages();
    void follow();
    void turnTo(const std::string &process, bool seeksStage = false);
    void read();
    void showReading(const LedgerReading &reading);
    void showNotes();
    void showFailure(const Error &error);
    void showEmpty(const QString &title, const QString &text = {}, bool offersFeed = false);
    void showSelection();
    void askToIgnore(const std::string &pointer);
    KeyLookup lookup() const;
    bool runsElsewhere() const;

    const Console &m_console;
    std::string m_projectFile;
    std::vector<project::DedupeSettings> m_stages;
    bool m_hasChosenStage = false;
    bool m_seeksStage = false; ///< For the process that `reveal` was given.
    std::vector<std::string> m_processes;
    std::string m_processName;
    QString m_source;
    SteadyClock::time_point m_readAt;
    SteadyClock::time_point m_expectsSince; ///< News of a decision or of a feed.
    QComboBox *m_stage;
    QComboBox *m_process;
    QLineEdit *m_filter;
    QComboBox *m_change;
    QComboBox *m_reach;
    QLabel *m_problem;
    QLabel *m_origin;
    QLabel *m_folderTrouble;
    HeldBanner *m_held;
    ArrivalBoard *m_board;
    ChangeList *m_changes;
    ChangedFields *m_fields;
    QWidget *m_content = nullptr;
    QWidget *m_empty = nullptr;
    QLabel *m_emptyTitle;
    QLabel *m_emptyText;
    QWidget *m_offers = nullptr;
    QTimer m_typingPause;
    BackgroundTask m_reading;
    BackgroundTask m_editing;
};

} // namespace weir::ui
