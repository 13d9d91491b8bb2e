#pragma once

#include "ui/widgets/value_slider.h"

// The sliders that the two sides and the steps of the fan-out have in common.
namespace weir::ui {

ValueSlider *makeServiceSlider(const QString &name);
ValueSlider *makeWorkerSlider(const QString &name);

} // namespace weir::ui
