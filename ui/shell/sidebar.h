#pragma once

#include <QFrame>

namespace weir::ui {

/// The way to each page, and below them the commands that belong to no page.
class Sidebar : public QFrame
{
public:
    Sidebar(const QList<QAction *> &pages, const QList<QAction *> &commands);

    /// A count that wants attention, beside a page's name. Zero hides it.
    void setBadge(const QString &page, std::int64_t count);
};

} // namespace weir::ui
