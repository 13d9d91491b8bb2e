#pragma once

#include "ui/theme/theme.h"

#include <QIcon>

namespace weir::ui {

/// A drawing from resources/icons. It takes its colour when painted, so it follows the theme.
QIcon icon(const QString &name, Ink ink = Ink::Muted);

} // namespace weir::ui
