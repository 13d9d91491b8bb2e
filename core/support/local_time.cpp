#include "core/support/local_time.h"

namespace weir {

QString timeText(Timestamp time, const QString &format)
{
    const QDateTime local = QDateTime::fromMSecsSinceEpoch(toUnixMs(time));
    return format.endsWith(" t") ? local.toString(format.chopped(1)) + zoneName(local)
                                 : local.toString(format);
}

// Windows has only long names, such as "W. Europe Standard Time".
QString zoneName(const QDateTime &time)
{
    const QString name = time.timeZoneAbbreviation();
    return name.size() <= 5 ? name
                            : time.toOffsetFromUtc(time.offsetFromUtc()).timeZoneAbbreviation();
}

} // namespace weir
