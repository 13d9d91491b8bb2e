#include "ui/pages/entities/entities_page.h"

#include "core/project/workspace/topology_export.h"
#include "core/support/text.h"
#include "ui/browser/active_messages_dialog.h"
#include "ui/browser/take_dialog.h"
#include "ui/live/console.h"
#include "ui/pages/entities/entity_details.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QHeaderView>
#include <QLineEdit>
#include <QShowEvent>

namespace weir::ui {

using dialect::EntityKind;

EntitiesPage::EntitiesPage(Console &console)
    : m_console(console), m_filter(makeSearchField(tr("Filter, or type a name and press Enter"))),
      m_tree(new Tree(tr("Entities"), &m_shown)), m_list(new Card({})),
      m_problem(makeBanner("problem")), m_notice(makeBanner("notice"))
{
    makeActions();
    m_details =
        new EntityDetails(console, {m_switch, m_change, m_delete}, {m_addRule, m_removeRule});
    setLayout(
        makeColumn({m_problem, m_notice, {makeSplitter({makeList(), m_details}, {700, 380}), 1}},
                   {.margins = pageMargins, .spacing = 10}));

    connect(&console, &Console::updated, this, &EntitiesPage::followBus);
    connect(m_details, &EntityDetails::changed, this, &EntitiesPage::showState);
    connect(m_filter, &QLineEdit::textChanged, this, &EntitiesPage::applyFilter);
    connect(m_filter, &QLineEdit::returnPressed, this, [this] {
        if (m_shown.rowCount() == 0)
            return choose(dialect::pathOf(m_filter->text().trimmed().toStdString()));
        m_tree->setCurrentIndex(firstMatches().value(0, m_shown.index(0, 0)));
        m_tree->setFocus();
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &index) {
                choose(index.data(EntityModel::PathRole).toString().toStdString());
            });
    connect(m_tree, &Tree::activated, this, [this](const QModelIndex &index) {
        (index.column() == EntityModel::DeadLetters ? m_deadLetters : m_peek)->trigger();
    });
}

QWidget *EntitiesPage::makeList()
{
    m_shown.setSourceModel(&m_model);
    m_shown.setFilterRole(EntityModel::PathRole);
    m_shown.setSortRole(EntityModel::SortRole);
    m_shown.setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_shown.setSortCaseSensitivity(Qt::CaseInsensitive);
    m_shown.setRecursiveFilteringEnabled(true);
    m_tree->setSortingEnabled(true);
    m_tree->sortByColumn(EntityModel::Name, Qt::AscendingOrder);
    m_tree->header()->setSectionResizeMode(EntityModel::Name, QHeaderView::Stretch);
    for (const auto &[column, width] :
         {std::pair(EntityModel::Kind, 160), std::pair(EntityModel::Active, 90),
          std::pair(EntityModel::DeadLetters, 105), std::pair(EntityModel::Scheduled, 95)})
        m_tree->setColumnWidth(column, width);
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_tree->addActions({m_peek, m_deadLetters, m_compose, m_move, m_purge, m_switch, m_change,
                        m_delete, m_create});
    m_filter->setObjectName("entityFilter");
    m_list->addAside(makeButton(m_create));
    m_list->addAside(makeButton(m_export));
    m_list->addContent(m_filter, 0);
    m_list->addContent(m_tree);
    return m_list;
}

void EntitiesPage::makeActions()
{
    const auto make = [this](const char *name, const char *drawing, const QString &text,
                             const char *keys, const auto &act) {
        QAction *action = makeAction(this, {name, text, icon(drawing), keys}, act);
        addAction(action);
        return action;
    };
    m_peek = make("peek", "search", tr("Peek"), "Ctrl+Return",
                  [this] { (new ActiveMessagesDialog(m_console, m_path, this))->show(); });
    m_deadLetters = make("entityDeadLetters", "dead-letters", tr("Dead letters"), "Ctrl+L", [this] {
        emit deadLettersWanted({m_path, dialect::SubQueue::DeadLetters});
    });
    m_compose = make("compose", "send", tr("Compose…"), "Ctrl+M", [this] {
        askToCompose(editContext(), m_console.capabilities().sendsToSubscriptions
                                        ? m_path
                                        : dialect::topLevelEntity(m_path));
    });
    m_move = make("move", "replay", tr("Move…"), "", [this] {
        askToTake(m_console, this, {m_path, true}, editContext().done);
    });
    m_purge = make("purge", "discard", tr("Purge…"), "", [this] {
        askToTake(m_console, this, {m_path, false}, editContext().done);
    });
    m_switch = make("switch", "outage", tr("Disable…"), "Ctrl+D", [this] {
        askToSwitch(editContext(), m_path,
                    current()->settings.availability != dialect::Availability::Active);
    });
    m_create = make("create", "add", tr("New…"), "Ctrl+N", [this] {
        askToCreate(editContext(), current() && current()->settings.kind != EntityKind::Queue
                                       ? dialect::topLevelEntity(m_path)
                                       : "");
    });
    m_change = make("changeEntity", "edit", tr("Change…"), "",
                    [this] { askToChange(editContext(), current()->settings); });
    m_delete = make("deleteEntity", "discard", tr("Delete…"), "",
                    [this] { askToDelete(editContext(), *current()); });
    m_export = make("exportTopology", "folder", tr("Export…"), "", [this] {
        chooseFileToSave(this, tr("Export as a project file"), "weir.toml",
                         {tr("Project files (*.toml)")},
                         [this](const QString &path) { exportTo(path); });
    });
    m_addRule =
        make("addRule", "add", tr("Add…"), "", [this] { askToAddRule(editContext(), m_path); });
    m_removeRule = make("removeRule", "discard", tr("Remove…"), "", [this] {
        askToRemoveRule(editContext(), m_path, *m_details->currentRule(), m_details->hasOneRule());
    });
}

QWidget *EntitiesPage::makeToolbar()
{
    return makeButtonRow({m_peek, m_compose, m_move, m_purge});
}

EditContext EntitiesPage::editContext()
{
    return {m_console, this, [this](const QString &notice) {
                m_details->showEntity(m_path);
                setBanner(m_notice, notice);
            }};
}

void EntitiesPage::exportTo(const QString &path)
{
    m_exporter.start(
        [workspace = m_console.workspace(),
         file = path.toStdString()](const std::stop_token &stop) {
            return workspace::exportTopology(*workspace, file, stop);
        },
        [this, path](const Result<workspace::TopologyExport> &written) {
            setBanner(m_notice,
                      written ? tr("Exported the entities to %1. %2")
                                    .arg(path, qt(shortened(joined(written->notes, " "), 600)))
                              : qt(written.error().message));
        });
}

void EntitiesPage::refresh()
{
    m_console.refreshCounts();
    choose(m_path);
}

void EntitiesPage::showEvent(QShowEvent *event)
{
    followBus();
    if (event->spontaneous())
        return;
    m_filter->setFocus();
    m_filter->selectAll();
}

void EntitiesPage::followBus()
{
    const metrics::BusSnapshot &bus = m_console.bus();
    if (!isVisible())
        return;
    if (std::exchange(m_countedAt, bus.readAt) != bus.readAt || !bus.readAt) {
        const QSignalBlocker keepsChoice(m_tree->selectionModel());
        if (!m_model.setEntities(m_console.knownEntities(), bus.readAt.has_value())) {
            m_tree->expandAll();
            m_tree->setCurrentIndex(m_shown.mapFromSource(m_model.indexOf(m_path)));
        }
    }
    setBanner(m_problem, bus.problem
                             ? tr("The entities cannot be listed. %1").arg(qt(bus.problem->message))
                             : QString());
    showState();
}

void EntitiesPage::applyFilter()
{
    m_shown.setFilterFixedString(m_filter->text().trimmed());
    m_tree->expandAll();
    if (const QModelIndexList found = firstMatches(); found.size() == 1)
        m_tree->setCurrentIndex(found.front());
    showState();
}

QModelIndexList EntitiesPage::firstMatches() const
{
    const QString text = m_filter->text().trimmed();
    if (text.isEmpty() || m_shown.rowCount() == 0)
        return {};
    return m_shown.match(m_shown.index(0, 0), EntityModel::PathRole, text, 2,
                         Qt::MatchContains | Qt::MatchRecursive);
}

void EntitiesPage::choose(const std::string &path)
{
    m_path = path;
    setBanner(m_notice, {});
    m_details->showEntity(m_path);
}

const dialect::EntityStatus *EntitiesPage::current() const
{
    return m_model.entityAt(m_model.indexOf(m_path));
}

void EntitiesPage::showState()
{
    const dialect::EntityStatus *entity = current();
    const bus::Capabilities &can = m_console.capabilities();
    const bool mayChange = !m_console.workspace()->isReadOnly();
    const bool isTopic = entity && entity->settings.kind == EntityKind::Topic;
    m_peek->setEnabled(!m_path.empty() && (can.safePeek || (can.scans && !isTopic)));
    m_deadLetters->setEnabled(!m_path.empty() && !isTopic);
    m_compose->setEnabled(mayChange && !m_path.empty());
    for (QAction *action : {m_move, m_purge})
        action->setEnabled(mayChange && !isTopic && m_peek->isEnabled());
    m_create->setEnabled(mayChange && can.counts);
    m_export->setEnabled(can.counts);
    m_addRule->setEnabled(mayChange && can.listing);
    m_removeRule->setEnabled(mayChange && can.listing && m_details->currentRule());
    m_switch->setEnabled(mayChange && can.closes && entity);
    for (QAction *action : {m_change, m_delete})
        action->setEnabled(mayChange && can.counts && entity);
    setActionText(m_switch, entity && entity->settings.availability != dialect::Availability::Active
                                ? tr("Enable…")
                                : tr("Disable…"));

    const int all = m_model.rowCount();
    m_list->setHeading(
        all == 0 && !m_console.bus().readAt ? tr("Queues and topics")
        : m_shown.rowCount() == all
            ? tr("Queues and topics: %1").arg(countText(all))
            : tr("Queues and topics: %1 of %2").arg(countText(m_shown.rowCount()), countText(all)));
    m_tree->setEmptyText(
        !m_filter->text().isEmpty()
            ? tr("Nothing listed matches. Enter takes it as an entity's name, and Esc clears it.")
        : m_console.bus().readAt
            ? tr("No entities here yet. 'weirctl topology apply' creates the project's.")
        : m_console.bus().problem ? tr("Type an entity's name above.")
                                  : tr("Connecting…"));
}

} // namespace weir::ui
