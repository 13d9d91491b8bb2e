#include "ui/pages/dead_letters/body_changes_card.h"

#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace weir::ui {

using deadletters::BodyChange;

BodyChangesCard::BodyChangesCard() : Card(tr("Changes to each body")), m_grid(new QGridLayout)
{
    constexpr std::size_t mostRows = 8;
    QPushButton *add = makeButton(tr("Add"), "small");
    add->setAccessibleName(tr("Add a change to the body"));
    connect(add, &QPushButton::clicked, this, [this, add] {
        addRow();
        m_rows.back().target->setFocus();
        add->setEnabled(m_rows.size() < mostRows);
    });
    addAside(add);
    addContent(holderOf(makeColumn({m_grid, filler})));
    addRow();
}

void BodyChangesCard::addRow()
{
    const int number = int(m_rows.size()) + 1;
    const Row row = m_rows.emplace_back(Row{new QComboBox, new QLineEdit, new QLineEdit});
    row.kind->addItems({tr("Set field"), tr("Replace text")}); // In the order of the kinds.
    row.kind->setAccessibleName(tr("Kind of change %1").arg(number));
    row.target->setAccessibleName(tr("Field or text %1").arg(number));
    row.value->setAccessibleName(tr("New value %1").arg(number));
    const auto explain = [row] {
        const bool patches = BodyChange::Kind(row.kind->currentIndex()) == BodyChange::Kind::Patch;
        row.target->setPlaceholderText(patches ? tr("/shipTo/country") : tr("Old text"));
        row.value->setPlaceholderText(patches ? tr("JSON, such as \"GB\" or 4.5") : tr("New text"));
    };
    explain();
    connect(row.kind, &QComboBox::currentIndexChanged, this, explain);
    connect(row.kind, &QComboBox::currentIndexChanged, this, &BodyChangesCard::changed);
    m_grid->addWidget(row.kind, number, 0);
    int column = 0;
    for (QLineEdit *field : {row.target, row.value}) {
        connect(field, &QLineEdit::textChanged, this, &BodyChangesCard::changed);
        m_grid->addWidget(field, number, ++column);
    }
}

Result<std::vector<BodyChange>> BodyChangesCard::changes() const
{
    std::vector<BodyChange> all;
    for (const auto &[kind, target, value] : m_rows) {
        if (!target->text().isEmpty() || !value->text().isEmpty())
            WEIR_TRY(all.emplace_back(BodyChange{BodyChange::Kind(kind->currentIndex()),
                                                 target->text().toStdString(),
                                                 value->text().toStdString()})
                         .check());
    }
    return all;
}

} // namespace weir::ui
