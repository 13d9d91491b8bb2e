#include "ui/pages/dead_letters/body_changes_card.h"

#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace weir::ui {

using deadletters::BodyChange;

BodyChangesCard::BodyChangesCard()
    : Card(tr("Changes to each body")), m_grid(new QGridLayout),
      m_add(makeButton(tr("Add"), "small"))
{
    m_add->setAccessibleName(tr("Add a change to the body"));
    connect(m_add, &QPushButton::clicked, this, [this] {
        addRow();
        m_rows.back().target->setFocus();
    });
    addAside(m_add);
    addContent(holderOf(makeColumn({m_grid, filler})));
    addRow();
}

void BodyChangesCard::addRow()
{
    constexpr int mostRows = 8;
    const int number = int(m_rows.size()) + 1;
    m_add->setEnabled(number < mostRows);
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
    connect(row.value, &QLineEdit::textChanged, this, [this, row] {
        if (m_awaited == row.value)
            m_awaited = nullptr;
    });
    connect(row.target, &QLineEdit::returnPressed, row.value, qOverload<>(&QWidget::setFocus));
    connect(row.value, &QLineEdit::returnPressed, this, [this, row] {
        if (!row.target->text().isEmpty())
            emit submitted();
    });
    int column = 0;
    for (QLineEdit *field : {row.target, row.value}) {
        connect(field, &QLineEdit::textChanged, this, &BodyChangesCard::changed);
        m_grid->addWidget(field, number, ++column);
    }
}

void BodyChangesCard::focusFirstField()
{
    m_rows.front().target->setFocus();
}

void BodyChangesCard::pick(const QString &pointer, const QString &value)
{
    auto row = std::ranges::find(m_rows, m_awaited, &Row::value);
    if (row == m_rows.end()) {
        if (!m_rows.back().value->text().isEmpty()) {
            if (!m_add->isEnabled())
                return;
            addRow();
        }
        row = std::prev(m_rows.end());
    }
    row->kind->setCurrentIndex(int(BodyChange::Kind::Patch));
    row->target->setText(pointer);
    row->value->setText(value);
    m_awaited = row->value;
    row->value->setFocus();
    const int quote = value.startsWith('"') ? 1 : 0;
    row->value->setSelection(quote, int(value.size()) - 2 * quote);
    emit changed();
}

Result<std::vector<BodyChange>> BodyChangesCard::changes() const
{
    if (awaitsValue())
        return Failure(Error{ErrorKind::BadInput, tr("Type the field's new value.").toStdString()});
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
