#pragma once

#include "ui/browser/cells.h"
#include "ui/live/background_task.h"
#include "ui/live/letter_source.h"

#include <QAbstractTableModel>
#include <QTimer>

namespace weir::ui {

/// A list of messages of any length. A row is read from the cache when it is first shown.
class LetterModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    LetterModel();

    /// Gives true if rows were only added at the end. Otherwise the model is reset.
    bool setLetters(const LetterSource &source, const std::vector<std::int64_t> &sequences,
                    const QStringList &columnIds);
    const QStringList &columnIds() const { return m_columnIds; }
    const std::vector<std::int64_t> &sequences() const { return m_sequences; }
    /// Reads the rows again, since they or dedupe state may have changed.
    void reread();

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    void cellsRead(const weir::ui::CellRows &rows);

private:
    struct Row
    {
        QStringList cells;
        int generation = 0;
    };

    void readWanted();

    LetterSource m_source;
    std::vector<std::int64_t> m_sequences;
    QStringList m_columnIds;
    std::unordered_map<std::int64_t, Row> m_rows;
    int m_generation = 0;
    mutable int m_wantedRow = 0;
    mutable QTimer m_reader;
    BackgroundTask m_task;
};

} // namespace weir::ui
