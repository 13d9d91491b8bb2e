#pragma once

#include <QFrame>

class QBoxLayout;
class QLabel;

namespace weir::ui {

/// A panel that answers one question, under a heading.
class Card : public QFrame
{
public:
    explicit Card(const QString &heading);

    void setHeading(const QString &heading);
    /// At the right end of the heading's row.
    void addAside(QWidget *widget);
    void addContent(QWidget *widget, int stretch = 1);

private:
    QLabel *m_heading;
    QBoxLayout *m_headingRow;
    QBoxLayout *m_column;
};

} // namespace weir::ui
