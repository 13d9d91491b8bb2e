#pragma once

#include <QFrame>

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
    void setTabVisible(QWidget *content, bool isVisible);

private:
    QTabBar *m_tabs;
    QStackedWidget *m_asides;
    QStackedWidget *m_contents;
};

} // namespace weir::ui
