#pragma once

#include <string>

namespace weir::dialect {

// Nothing can be sent to a subscription, and a topic gives a copy to each one that matches. So a
// replay names its subscription in a property, and the rules of the others turn it away.

constexpr const char *replayMarker = "WeirReplayTo";

std::string replayMarkerFor(std::string_view subscription);
/// The filter, which may be empty, narrowed so that it leaves out replays for its neighbours.
/// A marker for another topic means nothing to it, since it may have been forwarded from there.
std::string withReplayRule(std::string_view filter, std::string_view subscription);

} // namespace weir::dialect
