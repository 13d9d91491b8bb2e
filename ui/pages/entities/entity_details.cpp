#include "ui/pages/entities/entity_details.h"

#include "core/bus/dialect/setting_words.h"
#include "ui/live/console.h"
#include "ui/theme/figures.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QHeaderView>

namespace weir::ui {

EntityDetails::EntityDetails(const Console &console, const QList<QAction *> &entityActions,
                             const QList<QAction *> &ruleActions)
    : m_console(console), m_settingsCard(new Card({})), m_rulesCard(new Card(tr("Rules"))),
      m_settings(new Table(tr("Settings"), &m_settingsModel)),
      m_rules(new Table(tr("Rules"), &m_rulesModel)),
      m_filter(makeCodeView(tr("The rule's filter")))
{
    m_settingsModel.setTable({tr("Setting"), tr("Value")});
    m_rulesModel.setTable({tr("Name"), tr("Filter")});
    m_settings->setColumnWidths({200});
    m_rules->setColumnWidths({110});
    m_filter->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    m_rules->setEmptyText(tr("No rule, so it gets nothing."));
    for (Table *table : {m_settings, m_rules})
        table->horizontalHeader()->hide();
    m_settingsCard->addContent(m_settings);
    m_settingsCard->addContent(makeButtonRow(entityActions), 0);
    for (QAction *action : ruleActions)
        m_rulesCard->addAside(makeButton(action));
    m_rulesCard->addContent(m_rules);
    m_rulesCard->addContent(m_filter);

    setLayout(
        makeColumn({{m_settingsCard, 3}, {m_rulesCard, 2}}, {.margins = noMargins, .spacing = 12}));
    connect(m_rules->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this] {
        const dialect::Rule *rule = currentRule();
        m_filter->setPlainText(
            !rule ? QString()
                  : qt(rule->action.empty() ? rule->filter : rule->filter + "\n\n" + rule->action));
        emit changed();
    });
    showEntity({});
}

void EntityDetails::showEntity(const std::string &path)
{
    m_task.abandon();
    showDescription(workspace::Description());
    m_settingsCard->setHeading(path.empty() ? tr("Settings")
                                            : qt(path).replace("/Subscriptions/", " › "));
    m_settings->setEmptyText(path.empty() ? tr("Select an entity for its settings and rules.")
                                          : tr("Reading…"));
    if (!path.empty())
        m_task.start(
            [workspace = m_console.workspace(), path](const std::stop_token &stop) {
                return workspace::describe(*workspace, path, stop);
            },
            [this](const auto &description) { showDescription(description); });
}

const dialect::Rule *EntityDetails::currentRule() const
{
    const int row = m_rules->currentIndex().row();
    return row >= 0 && row < std::ssize(m_ruleList) ? &m_ruleList[std::size_t(row)] : nullptr;
}

void EntityDetails::showDescription(const Result<workspace::Description> &description)
{
    const workspace::Description shown = description.value_or(workspace::Description());
    QList<QStringList> facts;
    for (const auto &[key, value] : shown.facts) {
        const auto [label, words] = dialect::settingInWords(key, value);
        facts.append({qt(label), cellText(words)});
    }
    m_settingsModel.setRows(facts);
    if (!description)
        m_settings->setEmptyText(
            tr("The settings could not be read. %1").arg(qt(description.error().message)));
    m_ruleList = shown.rules;
    QList<QStringList> rules;
    for (const dialect::Rule &rule : m_ruleList)
        rules.append({cellText(rule.name), cellText(rule.filter)});
    m_rulesModel.setRows(rules);
    m_rules->selectRow(0);
    m_rulesCard->setVisible(shown.status.settings.kind == dialect::EntityKind::Subscription);
    emit changed();
}

} // namespace weir::ui
