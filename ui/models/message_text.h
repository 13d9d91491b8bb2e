#pragma once

#include "core/message/bodies/layout.h"
#include "core/message/message.h"
#include "core/support/json/difference.h"

#include <QStringList>

#include <optional>

// A message's body and properties as the window shows them.
namespace weir::ui {

/// A body for reading: JSON indented and with letters for their escapes, other text as it is, and
/// other bytes as hex. A long one is cut, and says so. Any thread may call it.
QString bodyText(std::string_view bytes, std::optional<bodies::View> view = std::nullopt);

/// Everything but the body, as table rows: name, value, type. The reason for a dead letter comes
/// first, then the sender's properties, the message's fields and the broker's annotations.
QList<QStringList> propertyRows(const Message &message);

/// What differs between two bodies, as table rows: the place, before, after.
QList<QStringList> differenceRows(const std::vector<json::Difference> &differences);
/// Value by value if both are JSON, and otherwise the lines between their common start and end.
QList<QStringList> differenceRows(std::string_view before, std::string_view after);

} // namespace weir::ui
