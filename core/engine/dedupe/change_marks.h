#pragma once

#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/state_store.h"

namespace weir::dedupe {

/// The message that says that the key is gone, in the place of the stage's note to itself.
Message deletionFor(const Message &notice);

/// Says on a message what has changed, and gives a deletion the last body. From one that does not
/// go out as changed it removes what an earlier stage has said. `room` is the bytes that may be
/// added for the names of fields.
void markChange(Message &message, const Case &judged, std::size_t room);

} // namespace weir::dedupe
