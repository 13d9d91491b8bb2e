#pragma once

#include "core/operations/deadletters/history/team_view.h"
#include "ui/live/background_task.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/page.h"

class QLabel;

namespace weir::ui {

class Card;
class Console;
class Table;

/// The audit trail: who did what, when, and to which message.
class HistoryPage : public Page
{
    Q_OBJECT

public:
    explicit HistoryPage(Console &console);

    void reveal(std::int64_t job);

    QWidget *makeToolbar() override;
    void refresh() override;
    QLineEdit *filterField() const override { return m_search; }

protected:
    void showEvent(QShowEvent *event) override;

private:
    void makeActions();
    const deadletters::JobRecord *current() const;
    void followNewJob();
    void showJobs();
    void showReach();
    void showUnderWay();
    void showCurrent();
    void exportTo(const QString &path);

    Console &m_console;
    Result<std::vector<deadletters::JobRecord>> m_own;
    deadletters::TeamView m_team;
    std::vector<deadletters::JobRecord> m_jobs; ///< Both merged.
    std::string m_currentKey;
    bool m_isChosen = false; ///< Otherwise the newest job is the current one.
    bool m_isFilling = false;
    int m_newestTicket = 0;
    TextTableModel m_jobModel;
    TextTableModel m_itemModel;
    Table *m_jobTable;
    Table *m_itemTable;
    Card *m_items;
    QLineEdit *m_search;
    QLabel *m_note;
    QLabel *m_problem;
    QLabel *m_notice;
    QLabel *m_underWay;
    QLabel *m_reach;
    QAction *m_resume = nullptr;
    QAction *m_skipTrial = nullptr;
    QAction *m_restore = nullptr;
    QAction *m_export = nullptr;
    BackgroundTask m_jobReader;
    BackgroundTask m_teamReader;
    BackgroundTask m_itemReader;
    BackgroundTask m_exporter;
};

} // namespace weir::ui
