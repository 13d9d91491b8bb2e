#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/live/key_lookup.h"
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
    /// In the first stage that has it.
    void reveal(const std::string &process);

signals:
    void keyWanted(const std::string &stage, const weir::dedupe::Key &key);
    void feedWanted();
    void pipelineWanted();
    /// The window should load it again, and then say this.
    void projectEdited(const QString &notice);

protected:
    void showEvent(QShowEvent *event) override;

private:
    struct Reading
    {
        std::vector<std::string> processes;
        std::string process;
        std::vector<ledger::Arrival> arrivals;
        std::optional<ledger::Arrival> held;
        std::vector<ledger::Entry> heldKeys;
        std::string origin;
    };

    static Result<Reading> readLedger(const KeyLookup &way, const std::string &process,
                                      const std::stop_token &stop);
    QLayout *makeFilterRow();
    QWidget *makeEmptyState();
    void connectParts();
    void listStages();
    void follow();
    void turnTo(const std::string &process);
    void read();
    void showReading(const Reading &reading);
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
    std::int64_t m_allChanges = 0;
    std::int64_t m_heldKeysRead = 0;
    SteadyClock::time_point m_readAt;
    SteadyClock::time_point m_decidedAt;
    QComboBox *m_stage;
    QComboBox *m_process;
    QLineEdit *m_filter;
    QComboBox *m_change;
    QComboBox *m_reach;
    QLabel *m_problem;
    QLabel *m_origin;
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
