#include "core/bus/dialect/replay_rule.h"

#include "core/bus/dialect/address.h"
#include "core/support/text.h"

#include <QString>

#include <fmt/format.h>

namespace weir::dialect {

std::string replayMarkerFor(std::string_view subscription)
{
    return caseFolded(subscription); // Names ignore case, and a filter's comparisons do not.
}

std::string withReplayRule(std::string_view filter, std::string_view subscription)
{
    const std::string marker = replayMarkerFor(subscription);
    const std::string neighbours = QString::fromStdString(marker.substr(0, marker.rfind('/') + 1))
                                       .replace("_", "!_")
                                       .toStdString();
    std::string rule = fmt::format("{0} IS NULL OR {0} = '{1}' OR {0} NOT LIKE '{2}%' ESCAPE '!'",
                                   replayMarker, marker, neighbours);
    return filter.empty() || filter == "1=1" ? rule : fmt::format("({}) AND ({})", filter, rule);
}

} // namespace weir::dialect
