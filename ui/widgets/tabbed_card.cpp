#include "ui/widgets/tabbed_card.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

namespace weir::ui {

TabbedCard::TabbedCard()
    : m_tabs(new QTabBar), m_asides(new QStackedWidget), m_contents(new QStackedWidget)
{
    setProperty("role", "card");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    auto *headings = new QHBoxLayout;
    headings->addWidget(m_tabs);
    headings->addWidget(m_asides, 1);
    auto *column = new QVBoxLayout(this);
    column->setContentsMargins(14, 6, 14, 8);
    column->setSpacing(6);
    column->addLayout(headings);
    column->addWidget(m_contents, 1);
    connect(m_tabs, &QTabBar::currentChanged, m_contents, &QStackedWidget::setCurrentIndex);
    connect(m_tabs, &QTabBar::currentChanged, m_asides, &QStackedWidget::setCurrentIndex);
}

void TabbedCard::addTab(const QString &heading, QWidget *content, QWidget *aside)
{
    auto *holder = new QWidget;
    auto *row = new QHBoxLayout(holder);
    row->setContentsMargins({});
    row->addStretch();
    if (aside)
        row->addWidget(aside);
    m_asides->addWidget(holder);
    m_contents->addWidget(content);
    m_tabs->addTab(heading);
}

void TabbedCard::showTab(QWidget *content)
{
    m_tabs->setCurrentIndex(m_contents->indexOf(content));
}

void TabbedCard::setTabVisible(QWidget *content, bool isVisible)
{
    m_tabs->setTabVisible(m_contents->indexOf(content), isVisible);
    m_tabs->updateGeometry();
}

} // namespace weir::ui
