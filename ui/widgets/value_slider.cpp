#include "ui/widgets/value_slider.h"

#include "ui/widgets/parts.h"

#include <QGridLayout>
#include <QSlider>
#include <cmath>

namespace weir::ui {

ValueSlider::ValueSlider(const QString &name, QList<double> stops, Format format)
    : m_stops(std::move(stops)), m_format(std::move(format)), m_slider(new QSlider(Qt::Horizontal)),
      m_text(makeLabel("heading"))
{
    setSliderName(name);
    m_slider->setRange(0, int(m_stops.size()) - 1);
    m_slider->setPageStep(5);
    auto *grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(1);
    grid->setColumnStretch(0, 1);
    grid->addWidget(makeShrinkingLabel("muted", name), 0, 0);
    grid->addWidget(m_text, 0, 1);
    grid->addWidget(m_slider, 1, 0, 1, 2);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(m_slider, &QSlider::valueChanged, this, [this](int stop) {
        setValue(m_stops[stop]);
        emit changed();
    });
}

QList<double> ValueSlider::roundStops(double lowest, double highest, bool areWhole)
{
    QList<double> stops;
    for (int power = -2; power < 6; ++power) {
        for (const int tenths :
             {10, 11, 12, 13, 14, 16, 18, 20, 25, 30, 35, 40, 50, 60, 70, 80, 90}) {
            const double value = tenths * std::pow(10, power + 2) / 1000;
            if (value >= lowest && value < highest && (!areWhole || value == std::floor(value)))
                stops << value;
        }
    }
    return stops << highest;
}

void ValueSlider::setValue(double value)
{
    m_value = value;
    m_text->setText(m_format(value));
    m_slider->setAccessibleDescription(m_text->text());
    const QSignalBlocker quiet(m_slider);
    m_slider->setValue(int(std::ranges::lower_bound(m_stops, value) - m_stops.begin()));
}

void ValueSlider::setSliderName(const QString &accessibleName)
{
    m_slider->setAccessibleName(accessibleName);
    m_text->setObjectName(accessibleName);
}

} // namespace weir::ui
