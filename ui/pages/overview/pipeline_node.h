#pragma once

#include "ui/theme/theme.h"

#include <QAbstractButton>

namespace weir::ui {

/// One entity or stage of the diagram. Its text is its main figure.
class PipelineNode : public QAbstractButton
{
public:
    static constexpr int nodeHeight = 58;

    struct Reading
    {
        QString kind;
        QString figure;
        QString unit;
        QString alert;            ///< Dead letters, in their colour.
        std::optional<Ink> state; ///< Only stages have one.

        bool operator==(const Reading &) const = default;
    };

    PipelineNode(const QString &name, QWidget *parent);

    void setReading(const Reading &reading);
    /// The least that shows its name whole.
    int widthForName() const;
    /// Whether the last click fell on the alert.
    bool alertWasClicked() const { return m_alertWasClicked; }

protected:
    void paintEvent(QPaintEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;

private:
    QString shortName() const;

    Reading m_reading;
    QRect m_alertArea;
    bool m_alertWasClicked = false;
};

} // namespace weir::ui
