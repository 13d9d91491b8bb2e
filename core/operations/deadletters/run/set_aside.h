#pragma once

#include "core/operations/deadletters/run/mover.h"

namespace weir::deadletters {

/// Cancels a scheduled message, or discards or recovers a deferred one. It goes by the sequence
/// number, and so locks none of the queue's live messages.
Result<> moveSetAside(bus::Connection &connection, JobProgress &jobProgress, Mover &mover,
                      Item &item);

} // namespace weir::deadletters
