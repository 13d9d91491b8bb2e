#pragma once

#include "ui/browser/letter_model.h"
#include "ui/widgets/card.h"

namespace weir::ui {

class LetterSelection;
class Table;

/// The rows of messages. Its selection follows the messages, whatever comes and goes.
class LetterList : public Card
{
    Q_OBJECT

public:
    explicit LetterList(bool areActive);

    Table &table() const { return *m_table; }
    void showLetters(const LetterSource &source, const std::vector<std::int64_t> &sequences);
    /// Takes up a new choice of columns.
    void showChosenColumns();
    /// Hides a column that would say nothing, unless it is the only one.
    void setColumnIdle(const char *id, bool isIdle);
    void reread() { m_model.reread(); }
    /// Also the rows that are still to come, until the operator selects something else.
    void selectAll();
    /// The letter that is to be the current one among all, until the operator selects another.
    void setOrigin(std::optional<std::int64_t> sequence) { m_origin = sequence; }
    void stopSelectingAll() { m_selectsAll = false; }

    qsizetype shownCount() const { return m_model.rowCount(); }
    qsizetype selectedCount() const;
    /// Rising.
    std::vector<std::int64_t> selected() const;
    std::optional<std::int64_t> current() const;
    /// False while only the row is selected that the list took by itself, to show its details.
    bool hasOperatorsSelection() const { return m_isOperatorsSelection && selectedCount() > 0; }
    /// Rising.
    const std::vector<std::int64_t> &shown() const { return m_model.sequences(); }

signals:
    void selectionChanged();

private:
    void fitColumns(const CellRows &rows);
    void followScrolling();
    int rowAtOrAfter(std::int64_t sequence) const;
    void select(const std::vector<std::int64_t> &sequences, std::optional<std::int64_t> current);

    LetterModel m_model;
    Table *m_table;
    LetterSelection *m_selection;
    LetterSource m_source;
    QStringList m_columnIds;
    QHash<QString, int> m_fittedWidths; ///< By column, for the rows that have been read.
    std::optional<std::int64_t> m_origin;
    bool m_hasStates = false;
    bool m_hasSessions = false;
    bool m_isOperatorsSelection = false;
    bool m_selectsAll = false;
    bool m_isUpdating = false;
};

} // namespace weir::ui
