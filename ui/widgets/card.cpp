#include "ui/widgets/card.h"

#include "ui/widgets/parts.h"

#include <QBoxLayout>

namespace weir::ui {

Card::Card(const QString &heading)
    : m_heading(makeShrinkingLabel("heading")), m_headingRow(new QHBoxLayout),
      m_column(new QVBoxLayout(this))
{
    setProperty("role", "card");
    setHeading(heading);
    m_heading->setMinimumHeight(22);
    m_headingRow->addWidget(m_heading, 1);
    m_column->setContentsMargins(14, 10, 14, 10);
    m_column->setSpacing(6);
    m_column->addLayout(m_headingRow);
}

void Card::setHeading(const QString &heading)
{
    m_heading->setText(heading);
    setAccessibleName(heading);
}

void Card::addAside(QWidget *widget)
{
    m_headingRow->addWidget(widget);
}

void Card::addContent(QWidget *widget, int stretch)
{
    m_column->addWidget(widget, stretch);
}

} // namespace weir::ui
