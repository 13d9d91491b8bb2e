#pragma once

#include "core/message/message.h"

// Checks of the promises, from what was sent and what came out alone. Each gives the first
// breach, or nothing.
namespace weir::testing {

using Messages = std::vector<Message>;

/// The last output marked as changed for each key has the content last sent for it.
std::string findLostChange(const Messages &sent, const Messages &outputs);

/// Messages with the bodies "0", "1" and so on, which take turns among so many keys.
Messages onKeys(int count, int keys);
/// Each of the messages is among the bodies that were handled, in the order of its key. One may
/// repeat, but not after a later one.
std::string findSkippedOrReordered(const Messages &sent, const std::vector<std::string> &handled);

struct OutputCount
{
    int least;
    int most;
};
/// Each input has so many outputs, with its body. Repeats of one verdict share their id.
std::string findWrongOutputs(const Messages &sent, const Messages &outputs, OutputCount allowed);

} // namespace weir::testing
