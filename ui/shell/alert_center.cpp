#include "ui/shell/alert_center.h"

#include "ui/live/console.h"
#include "ui/models/text_table_model.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QPushButton>
#include <QSystemTrayIcon>
#include <QVBoxLayout>

namespace weir::ui {

AlertCenter::AlertCenter(const Console &console, QWidget *window)
    : QObject(window), m_console(console), m_window(window),
      m_action(new QAction(icon("alerts"), tr("&Alerts"), this))
{
    m_action->setObjectName("alerts");
    m_action->setShortcut(QKeySequence("Ctrl+Shift+A"));
    connect(m_action, &QAction::triggered, this, &AlertCenter::showList);
    connect(&console, &Console::alerted, this, &AlertCenter::announce);
}

AlertCenter::Feed AlertCenter::feedOf(const metrics::Alert &alert) const
{
    const std::string &subject = alert.subject;
    if (alert.kind == "deletions_held" || alert.kind == "feed_late" || alert.kind == "feed_small")
        return {subject.substr(0, subject.find('/')), subject.substr(subject.find('/') + 1)};
    if (alert.kind == "file_rejected")
        return {.process = subject.substr(0, subject.rfind('/'))};
    if (alert.kind == "folder_stuck")
        return {.process = subject};
    if (alert.kind != "deletions_stuck")
        return {};
    const std::string_view topic = metrics::stuckDeletionsTopic;
    if (const metrics::StageStatus *stage = m_console.shownStages().stage(subject)) {
        for (const auto &warning : stage->warnings) {
            if (warning.first.starts_with(topic))
                return {subject, warning.first.substr(topic.size())};
        }
    }
    return {.stage = subject};
}

void AlertCenter::announce(const metrics::Alert &alert)
{
    constexpr int mostKept = 500;
    m_rows.prepend({clockText(alert.time), alert.isFiring ? tr("Firing") : tr("Resolved"),
                    cellText(alert.text)});
    m_rows.resize(std::min<qsizetype>(m_rows.size(), mostKept));
    m_feeds.prepend(feedOf(alert));
    m_feeds.resize(m_rows.size());
    if (!alert.isFiring || m_console.isDemo())
        return;
    QApplication::alert(m_window);
    if (!m_tray) {
        m_tray = new QSystemTrayIcon(icon("weir"), this);
        connect(m_tray, &QSystemTrayIcon::activated, this, &AlertCenter::showList);
        connect(m_tray, &QSystemTrayIcon::messageClicked, this, [this] {
            if (!openFeed(0))
                showList();
        });
        m_tray->show();
    }
    const QString title = tr("Weir on %1").arg(qt(m_console.workspace()->busName()));
    m_tray->setToolTip(title);
    // Some desktops read a notification as markup.
    m_tray->showMessage(title, cellText(alert.text).replace('<', QChar(0x2039)),
                        QSystemTrayIcon::Warning);
}

bool AlertCenter::openFeed(int row)
{
    const auto [stage, process] = m_feeds.value(row);
    if (stage.empty() && process.empty())
        return false;
    emit feedWanted(stage, process);
    return true;
}

void AlertCenter::showList()
{
    auto *dialog = new QDialog(m_window);
    dialog->setWindowTitle(tr("Alerts"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(900, 380);
    auto *model = new TextTableModel(dialog);
    model->setTable({tr("Time, %1").arg(zoneName()), tr("State"), tr("Alert")}, m_rows);
    connect(&m_console, &Console::alerted, dialog, [this, model] { model->setRows(m_rows); });
    auto *table = new Table(tr("Alerts"), model);
    table->setColumnWidths({110, 90});
    table->wrapRows();
    connect(table, &Table::activated, dialog, [this, dialog](const QModelIndex &index) {
        if (openFeed(index.row()))
            dialog->accept();
    });
    table->setEmptyText(tr("Nothing so far. Weir watches for growing dead letters, a backlog, a "
                           "consumer that pauses itself, a duplicate rate that falls, a feed that "
                           "is late or small, deletions that are held, and an "
                           "engine that falls silent. The "
                           "project file's [alerts] sets the limits and a webhook."));
    auto *card = new Card(tr("Alerts since this window opened"));
    card->addAside(makeLabel("muted", tr("Double-click an alert about a feed to open it")));
    card->addContent(table);
    QPushButton *close = makeButton(tr("Close"));
    connect(close, &QPushButton::clicked, dialog, &QDialog::reject);
    auto *column = new QVBoxLayout(dialog);
    column->addWidget(card);
    column->addWidget(close, 0, Qt::AlignRight);
    dialog->show();
    dialog->raise();
}

} // namespace weir::ui
