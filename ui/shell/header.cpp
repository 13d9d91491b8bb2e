#include "ui/shell/header.h"

#include "ui/theme/figures.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

#include <QHBoxLayout>
#include <QStackedWidget>

#include <algorithm>

namespace weir::ui {

Header::Header(const Console &console)
    : m_console(console), m_connection(new StatusPill(tr("Connection state"))),
      m_age(makeShrinkingLabel("muted")), m_toolbars(new QStackedWidget)
{
    setObjectName("header");
    setFixedHeight(52);
    const workspace::Workspace &workspace = *console.workspace();
    QLabel *name = makeLabel("title", qt(workspace.busName()));
    name->setAccessibleName(tr("Bus"));
    name->setToolTip(
        plainToolTip(tr("Project: %1\nData folder: %2")
                         .arg(qt(workspace.project().name), qt(workspace.dataFolder()))));

    auto *row = new QHBoxLayout(this);
    row->setContentsMargins(18, 0, 16, 0);
    row->setSpacing(10);
    row->addWidget(name);
    row->addWidget(m_connection);
    if (console.isDemo()) {
        auto *demo = new StatusPill(tr("Demo"));
        demo->setState(tr("Demo with made-up traffic"), Ink::Warning);
        row->addWidget(demo);
    }
    row->addWidget(m_age, 1);
    row->addWidget(m_toolbars);
    connect(&console, &Console::updated, this, &Header::refresh);
    refresh();
}

void Header::refresh()
{
    const metrics::BusSnapshot &bus = m_console.bus();
    // A key without the Manage right gets no counts, yet its stages may be running well.
    const bool stageRuns =
        std::ranges::count(m_console.engine().stages, metrics::StageStatus::State::Running,
                           &metrics::StageStatus::state)
        > 0;
    if (stageRuns || (bus.readAt && !bus.problem))
        m_connection->setState(tr("Connected"), Ink::Completed);
    else if (bus.problem)
        m_connection->setState(bus.problem->kind == ErrorKind::Denied ? tr("Access denied")
                                                                      : tr("Not connected"),
                               Ink::DeadLettered);
    else
        m_connection->setState(tr("Connecting…"), Ink::Warning);

    const qint64 seconds = bus.readAt ? qint64(toSeconds(now() - *bus.readAt)) : 0;
    if (!bus.readAt)
        m_age->clear();
    else if (seconds < 2)
        m_age->setText(tr("Counts are live"));
    else
        m_age->setText(seconds < 120 ? tr("Counts are %1 s old").arg(seconds)
                                     : tr("Counts are from %1").arg(timeText(*bus.readAt)));
}

} // namespace weir::ui
