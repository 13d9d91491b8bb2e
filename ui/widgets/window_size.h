#pragma once

#include <QSize>

namespace weir::ui {

/// The wanted size, or less if the window and its frame would not fit into what a screen has
/// available.
inline QSize sizeWithin(const QSize &available, const QSize &wanted)
{
    // The real frame is known only once the window is shown.
    constexpr QSize frame(16, 40);
    return wanted.boundedTo(available - frame);
}

} // namespace weir::ui
