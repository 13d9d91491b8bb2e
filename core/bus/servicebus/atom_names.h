#pragma once

#include <array>

namespace weir::servicebus::atom {

constexpr const char *feedNamespace = "http://www.w3.org/2005/Atom";
constexpr const char *schemaNamespace = "http://www.w3.org/2001/XMLSchema-instance";
constexpr const char *descriptionNamespace =
    "http://schemas.microsoft.com/netservices/2010/10/servicebus/connect";
constexpr const char *countsNamespace =
    "http://schemas.microsoft.com/netservices/2011/06/servicebus";

/// In the order of EntityKind.
inline constexpr std::array descriptionNames = {"QueueDescription", "TopicDescription",
                                                "SubscriptionDescription"};

} // namespace weir::servicebus::atom
