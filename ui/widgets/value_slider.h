#pragma once

#include <QWidget>
#include <functional>

class QLabel;
class QSlider;

namespace weir::ui {

/// A slider over round values, with its name and its value above it.
class ValueSlider : public QWidget
{
    Q_OBJECT

public:
    using Format = std::function<QString(double)>;

    /// `stops` rise.
    ValueSlider(const QString &name, QList<double> stops, Format format);

    /// From `lowest` to `highest`, about fifteen for each power of ten, and whole from 1 up if
    /// asked.
    static QList<double> roundStops(double lowest, double highest, bool areWhole = false);

    double value() const { return m_value; }
    /// Any value, also between two stops. It gives no signal.
    void setValue(double value);
    void setSliderName(const QString &accessibleName);

signals:
    void changed();

private:
    QList<double> m_stops;
    Format m_format;
    double m_value = 0;
    QSlider *m_slider;
    QLabel *m_text;
};

} // namespace weir::ui
