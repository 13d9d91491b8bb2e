#pragma once

#include "ui/live/console.h"

#include <QFrame>

class QLabel;
class QStackedWidget;

namespace weir::ui {

class StatusPill;

/// Says on every page which bus this is, whether it answers, and how fresh its counts are.
class Header : public QFrame
{
    Q_OBJECT

public:
    explicit Header(const Console &console);

    QStackedWidget *toolbars() const { return m_toolbars; }

private:
    void refresh();

    const Console &m_console;
    StatusPill *m_connection;
    QLabel *m_age;
    QStackedWidget *m_toolbars;
};

} // namespace weir::ui
