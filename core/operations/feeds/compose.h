#pragma once

#include "core/message/message.h"

#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::feeds {

/// One message that an operator writes by hand.
struct Draft
{
    std::string body;
    std::string id; ///< Empty gives a fresh one.
    std::optional<Timestamp> scheduledFor;
    std::chrono::seconds timeToLive{0};

    /// Its content type goes by its body.
    Message toMessage() const;
};

/// Blocks, and tries once, so that the message cannot arrive twice. A production profile needs the
/// entity's name in `confirmation`.
Result<> sendOne(const workspace::Workspace &workspace, const std::string &entity,
                 const Message &message, const std::string &confirmation,
                 const std::stop_token &stop);

} // namespace weir::feeds
