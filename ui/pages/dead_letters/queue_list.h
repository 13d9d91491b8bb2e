#pragma once

#include "core/bus/dialect/address.h"
#include "core/engine/metrics/snapshot.h"
#include "ui/widgets/card.h"

#include <QStandardItemModel>

class QCheckBox;
class QLineEdit;

namespace weir::ui {

class Table;

/// The dead-letter queues of the bus, with their counts.
class QueueList : public Card
{
    Q_OBJECT

public:
    struct Entry
    {
        dialect::Address address;
        std::int64_t count = 0;
    };

    QueueList();

    /// Transfer dead-letter queues, error queues and those that collect forwarded dead letters are
    /// among them.
    static std::vector<Entry> entriesOf(const metrics::BusSnapshot &bus);
    static QString nameOf(const dialect::Address &address);

    void showCounts(const metrics::BusSnapshot &bus);
    /// Shows a field for the name of an entity that is not listed.
    void offerTyping(bool isOffered);
    /// Without the signal.
    void setCurrent(const dialect::Address &address);
    std::optional<std::int64_t> countOf(const dialect::Address &address) const;
    std::optional<dialect::Address> fullest() const;

signals:
    void chosen(const weir::dialect::Address &address);

private:
    void rebuild();

    std::vector<Entry> m_all;
    std::vector<Entry> m_shown;
    dialect::Address m_current;
    QStandardItemModel m_model{0, 2};
    Table *m_table;
    QCheckBox *m_showsEmpty;
    QLineEdit *m_typed;
    bool m_isUpdating = false;
};

} // namespace weir::ui
