#pragma once

#include "core/message/bodies/layout.h"

#include <QString>

#include <optional>

namespace weir::ui {

/// A body for reading: JSON indented and with letters for their escapes, other text as it is, and
/// other bytes as hex. A long one is cut, and says so. Any thread may call it.
QString bodyText(std::string_view bytes, std::optional<bodies::View> view = std::nullopt);

} // namespace weir::ui
