#pragma once

#include "core/message/message.h"

// How a message that Weir sends on must differ from the one that it read.
namespace weir::rabbitmq {

/// Empty if this user can send it as it is.
std::optional<Message> adaptedFor(const std::string &user, const Message &message);
/// A sentence for each difference that a consumer could notice.
std::vector<std::string> differencesFor(const std::string &user, const Message &letter);

} // namespace weir::rabbitmq
