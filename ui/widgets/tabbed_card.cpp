#include "ui/widgets/tabbed_card.h"

#include "ui/widgets/layouts.h"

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
    QBoxLayout *headings = makeRow({m_tabs, {m_asides, 1}});
    setLayout(makeColumn({headings, {m_contents, 1}}, {.margins = {14, 6, 14, 8}, .spacing = 6}));
    connect(m_tabs, &QTabBar::currentChanged, m_contents, &QStackedWidget::setCurrentIndex);
    connect(m_tabs, &QTabBar::currentChanged, m_asides, &QStackedWidget::setCurrentIndex);
}

void TabbedCard::addTab(const QString &heading, QWidget *content, QWidget *aside)
{
    m_asides->addWidget(holderOf(aside ? makeRow({filler, aside}) : makeRow({filler})));
    m_contents->addWidget(content);
    m_tabs->addTab(heading);
}

void TabbedCard::showTab(QWidget *content)
{
    m_tabs->setCurrentIndex(m_contents->indexOf(content));
}

void TabbedCard::followTabs(QObject *context, const std::function<void(QWidget *)> &follow)
{
    connect(m_tabs, &QTabBar::currentChanged, context,
            [this, follow](int tab) { follow(m_contents->widget(tab)); });
}

void TabbedCard::setTabVisible(QWidget *content, bool isVisible)
{
    const int tab = m_contents->indexOf(content);
    if (m_tabs->isTabVisible(tab) == isVisible) // Qt would forget another tab's change.
        return;
    m_tabs->setTabVisible(tab, isVisible);
    m_tabs->updateGeometry();
}

} // namespace weir::ui
