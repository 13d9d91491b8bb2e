#pragma once

#include "core/support/time.h"

#include <QDateTime>

namespace weir {

/// In this machine's time zone, which a last " t" in the format names.
QString timeText(Timestamp time, const QString &format = "yyyy-MM-dd HH:mm:ss t");
/// Such as "CET" or "UTC+01:00".
QString zoneName(const QDateTime &time = QDateTime::currentDateTime());

} // namespace weir
