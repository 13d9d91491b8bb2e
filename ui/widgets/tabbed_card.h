#pragma once

#include <QFrame>

#include <functional>

class QStackedWidget;
class QTabBar;

namespace weir::ui {

/// A card whose headings are tabs.
class TabbedCard : public QFrame
{
public:
    TabbedCard();

    /// `aside` stands at the right end of the headings while its tab is shown.
    void addTab(const QString &heading, QWidget *content, QWidget *aside = nullptr);
    void showTab(QWidget *content);
    /// Calls `follow` with the content of each tab that comes to the front, while `context` lives.
    void followTabs(QObject *context, const std::function<void(QWidget *)> &follow);
    void setTabVisible(QWidget *content, bool isVisible);

private:
    QTabBar *m_tabs;
    QStackedWidget *m_asides;
    QStackedWidget *m_contents;
};

} // namespace weir::ui
