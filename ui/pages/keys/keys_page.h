#pragma once

#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/live/key_lookup.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/page.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace weir::ui {

class KeyDetails;
class Table;

/// Finds a key in a dedupe stage's state, shows it, and can forget it.
class KeysPage : public Page
{
    Q_OBJECT

public:
    explicit KeysPage(const Console &console);

    void refresh() override;
    QLineEdit *filterField() const override { return m_filter; }
    void reveal(const std::string &stage, const dedupe::Key &key);

protected:
    void showEvent(QShowEvent *event) override;

private:
    struct Listing
    {
        std::vector<dedupe::ProcessCount> processes;
        std::vector<dedupe::KeyRecord> records;
        bool hasMore = false;
        std::string origin;
        bool isRemote = false;
    };

    QLayout *makeFilterRow();
    void listStages();
    void showFailure(const Error &error);
    void search(const dedupe::KeyQuery &query);
    void loadMore();
    void showListing(const dedupe::KeyQuery &query, const Listing &listing);
    void showProcesses(const std::vector<dedupe::ProcessCount> &processes,
                       const std::string &chosen);
    void showSummary(const dedupe::KeyQuery &query);
    void selectWanted();
    void askToForget(const std::string &process, const std::optional<std::string> &id);

    KeyLookup lookup() const;
    dedupe::KeyQuery query() const;
    std::int64_t keysOf(const std::string &process) const;

    const Console &m_console;
    std::vector<project::DedupeSettings> m_stages;
    bool m_hasChosenStage = false;
    Timestamp m_searchedAt;
    Listing m_listing;
    dedupe::Key m_wanted; ///< To be selected when it is listed.
    TextTableModel m_model;
    QLineEdit *m_filter;
    QComboBox *m_stage;
    QComboBox *m_process;
    QPushButton *m_forgetProcess;
    QLabel *m_problem;
    QLabel *m_notice;
    QLabel *m_summary;
    QLabel *m_origin;
    Table *m_table;
    KeyDetails *m_details;
    QTimer m_typingPause;
    BackgroundTask m_search;
    BackgroundTask m_forgetting;
};

} // namespace weir::ui
