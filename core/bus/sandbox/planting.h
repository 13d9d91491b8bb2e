#pragma once

#include "core/bus/dialect/entity.h"
#include "core/message/message.h"

namespace weir::sandbox {

struct PlantedLetter
{
    std::string entity;
    Message message; ///< With its reason and description among its properties.
    Timestamp enqueued;
    dialect::SubQueue subQueue = dialect::SubQueue::DeadLetters;
};

/// Writes dead letters with a past straight into the store of a sandbox that is not running.
/// `next` gives them, the oldest first, and then nothing.
Result<> plantDeadLetters(const std::string &storePath,
                          const std::vector<dialect::EntitySettings> &entities,
                          const std::function<std::optional<PlantedLetter>()> &next);

} // namespace weir::sandbox
