#pragma once

#include "core/message/message.h"

// .NET and Java frameworks put a failed message into an ordinary queue, with the failure in its
// headers.
namespace weir::frameworks {

struct Fault
{
    const char *framework = "";
    std::string type; ///< Of the exception.
    std::string message;
    std::string stackTrace;
    std::optional<Timestamp> time;
    std::string source; ///< The queue or subscription where it failed; empty if it does not say.
    /// The framework knows the message by its AMQP id, which a copy must therefore keep.
    bool needsItsId = true;
};

/// Empty unless a framework has marked the message as failed.
std::optional<Fault> faultOf(const Message &message);
/// Removes the headers that tell of that failure.
void removeFault(Message &message);

/// Whether a framework gives its error queues names like this.
bool isErrorQueueName(std::string_view name);
/// The queue that an error queue is named after; empty for one that several share.
std::string queueBehind(std::string_view errorQueue);

} // namespace weir::frameworks
