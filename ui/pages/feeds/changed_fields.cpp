#include "ui/pages/feeds/changed_fields.h"

#include "ui/theme/figures.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <algorithm>

namespace weir::ui {
namespace {

QString culpritOf(const ledger::Arrival &arrival)
{
    const std::int64_t known = arrival.changed + arrival.unchanged;
    if (known < 2 || arrival.restlessFields().empty() || arrival.fields.front().pointer.empty())
        return {};
    const auto &[pointer, records] = arrival.fields.front();
    return (records >= known ? ChangedFields::tr("Every row changed because of %1.")
                             : ChangedFields::tr("Nearly every row changed because of %1."))
        .arg(ChangedFields::nameOfField(pointer));
}

} // namespace

ChangedFields::ChangedFields()
    : Card(tr("Most changed fields")), m_culprit(makeParagraph("notice", "culprit")),
      m_table(new Table(tr("Fields"), &m_model)),
      m_ignore(makeButton(tr("Ignore the field…"), "", "ignoreField"))
{
    m_model.figureColumns = {1, 2};
    m_model.setTable({tr("Field"), tr("Rows"), tr("Share")});
    m_table->packRows();
    m_table->setColumnWidths({100, 72, 68});
    m_table->setMinimumHeight(50);
    m_table->stretchColumn(0);
    m_culprit->hide();
    m_ignore->hide();
    addContent(m_culprit, 0);
    addContent(m_table);
    addContent(m_ignore, 0);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ChangedFields::updateButton);
    connect(m_ignore, &QPushButton::clicked, this, [this] { emit ignoreWanted(chosenPointer()); });
}

QString ChangedFields::nameOfField(const std::string &pointer)
{
    return pointer.empty() ? tr("(whole body)") : cellText(pointer.substr(1));
}

void ChangedFields::showArrival(const ledger::Arrival &arrival,
                                const std::vector<std::string> &ignored)
{
    const std::string chosen = m_table->selectionModel()->hasSelection() ? chosenPointer() : "";
    const double known = double(std::max<std::int64_t>(arrival.changed + arrival.unchanged, 1));
    QList<QStringList> rows;
    for (const auto &[pointer, records] : arrival.fields)
        rows.append(
            {nameOfField(pointer), countText(records), percentText(double(records) / known)});
    m_ignored = ignored;
    if (rows != m_rows) {
        m_table->selectionModel()->clear();
        m_fields = arrival.fields;
        m_model.setRows(m_rows = rows);
        const auto kept = std::ranges::find(m_fields, chosen, &ledger::FieldCount::pointer);
        if (!chosen.empty() && kept != m_fields.end())
            m_table->selectRow(int(kept - m_fields.begin()));
    }
    m_table->setEmptyText(arrival.changed == 0
                              ? tr("No known row changed.")
                              : tr("Fields are known only where the bodies are JSON and the stage "
                                   "keeps them."));
    const QString culprit = culpritOf(arrival);
    m_hasCulprit = !culprit.isEmpty();
    setBanner(m_culprit, culprit);
    updateButton();
}

std::string ChangedFields::chosenPointer() const
{
    const QModelIndexList rows = m_table->selectionModel()->selectedRows();
    if (!rows.empty())
        return m_fields.at(rows.front().row()).pointer;
    return m_hasCulprit && !m_fields.empty() ? m_fields.front().pointer : std::string();
}

void ChangedFields::updateButton()
{
    const std::string pointer = chosenPointer();
    const bool isIgnored = std::ranges::count(m_ignored, pointer) > 0;
    const QString name =
        fontMetrics().elidedText(nameOfField(pointer), Qt::ElideMiddle, 150).replace('&', "&&");
    m_ignore->setText((isIgnored ? tr("%1 is ignored now") : tr("Ignore %1…")).arg(name));
    m_ignore->setEnabled(!isIgnored);
    m_ignore->setVisible(!pointer.empty());
}

} // namespace weir::ui
