#pragma once

#include "core/support/json/difference.h"

#include <QStringList>

// What differs between two bodies, as table rows: the place, before, after.
namespace weir::ui {

QList<QStringList> differenceRows(const std::vector<json::Difference> &differences);
/// Value by value if both are JSON, and otherwise the lines between their common start and end.
QList<QStringList> differenceRows(std::string_view before, std::string_view after);

} // namespace weir::ui
