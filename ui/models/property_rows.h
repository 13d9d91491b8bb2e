#pragma once

#include "core/message/message.h"

#include <QStringList>

namespace weir::ui {

/// Everything but the body, as table rows: name, value, type. The reason for a dead letter comes
/// first, then the sender's properties, the message's fields and the broker's annotations.
QList<QStringList> propertyRows(const Message &message);

} // namespace weir::ui
