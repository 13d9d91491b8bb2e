#pragma once

#include "core/message/message.h"

// Checks of the promises, from what was sent and what came out alone. Each gives the first
// breach, or nothing.
namespace weir::testing {

using Messages = std::vector<Message>;

/// The last output marked as changed for each key has the content last sent for it.
std::string findLostChange(const Messages &sent, const Messages &outputs);

struct OutputCount
{
    int least;
    int most;
};
/// Each input has so many outputs, with its body. Repeats of one verdict share their id.
std::string findWrongOutputs(const Messages &sent, const Messages &outputs, OutputCount allowed);

} // namespace weir::testing
