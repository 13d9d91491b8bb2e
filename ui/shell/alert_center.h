#pragma once

#include "core/engine/metrics/alerts.h"

#include <QObject>

class QAction;
class QSystemTrayIcon;

namespace weir::ui {

class Console;

/// Announces alerts in the system tray, and lists those of this window on request.
class AlertCenter : public QObject
{
    Q_OBJECT

public:
    AlertCenter(const Console &console, QWidget *window);

    QAction *action() const { return m_action; }

signals:
    /// Either may be empty.
    void feedWanted(const std::string &stage, const std::string &process);

private:
    struct Feed
    {
        std::string stage;
        std::string process;
    };

    Feed feedOf(const metrics::Alert &alert) const;
    void announce(const metrics::Alert &alert);
    void showList();
    /// Gives whether the row is about a feed.
    bool openFeed(int row);

    const Console &m_console;
    QWidget *m_window;
    QAction *m_action;
    QSystemTrayIcon *m_tray = nullptr;
    QList<QStringList> m_rows; ///< The newest first.
    QList<Feed> m_feeds;       ///< For each row; empty unless it is about a feed.
};

} // namespace weir::ui
