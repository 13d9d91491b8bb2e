#pragma once

#include "core/operations/deadletters/browse/cache.h"
#include "core/operations/deadletters/history/team_view.h"
#include "ui/widgets/card.h"

#include <QStandardItemModel>

namespace weir::ui {

class Table;

/// The dead letters of a listing by cause, under one row for them all.
class CauseList : public Card
{
    Q_OBJECT

public:
    CauseList();

    void showListing(const deadletters::Listing &listing);
    /// Beside the causes that are listed.
    void showNotes(const deadletters::TeamView &team, const dialect::Address &queue);
    /// A command on the current cause.
    void offer(QAction *action);
    /// Empty for all causes.
    const std::optional<deadletters::Cause> &current() const { return m_current; }
    void reset();
    void chooseLargestOnceListed();
    /// Unless the operator chooses another first.
    void chooseOnceListed(const deadletters::Cause &cause);

signals:
    /// Also when the current row is clicked again.
    void chosen();

private:
    void choose(int row);
    void chooseWanted();

    std::vector<deadletters::Cause> m_causes;
    std::optional<deadletters::Cause> m_current;
    std::optional<deadletters::Cause> m_wanted;
    QStandardItemModel m_model{0, 1};
    Table *m_table;
    bool m_isUpdating = false;
    bool m_wantsLargest = false;
};

} // namespace weir::ui
