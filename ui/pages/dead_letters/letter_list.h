#pragma once

#include "ui/pages/dead_letters/letter_model.h"
#include "ui/widgets/card.h"

namespace weir::ui {

class Table;

/// The rows of dead letters. Its selection follows the letters, whatever comes and goes.
class LetterList : public Card
{
    Q_OBJECT

public:
    LetterList();

    Table &table() const { return *m_table; }
    void showLetters(const LetterSource &source, const std::vector<std::int64_t> &sequences);
    void reread() { m_model.reread(); }
    /// Also the rows that are still to come, until the operator selects something else.
    void selectAll();
    void stopSelectingAll() { m_selectsAll = false; }

    qsizetype shownCount() const { return m_model.rowCount(); }
    qsizetype selectedCount() const;
    /// Rising.
    std::vector<std::int64_t> selected() const;
    std::optional<std::int64_t> current() const;

signals:
    void selectionChanged();

private:
    int rowAtOrAfter(std::int64_t sequence) const;
    void select(const std::vector<std::int64_t> &sequences, std::optional<std::int64_t> current);

    LetterModel m_model;
    Table *m_table;
    dialect::Address m_queue;
    bool m_selectsAll = false;
    bool m_isUpdating = false;
};

} // namespace weir::ui
