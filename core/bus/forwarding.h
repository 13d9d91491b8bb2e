#pragma once

#include "core/bus/dialect/broker_fields.h"

// What changes in a message that is sent on.
namespace weir::bus {

/// Removes what the broker added for one delivery, so that the message can be sent on.
void removeBrokerFields(Message &message);

constexpr const char *inputIdProperty = "WeirInputId";
/// The same each time that this input meets this purpose, and different for any other.
std::string derivedId(std::string_view purpose, const dialect::Position &input,
                      const Value &inputId);
/// Removes the broker's fields, gives the message a derived id, and keeps the input's in a
/// property.
void markAsOutput(Message &message, std::string_view purpose, const dialect::Position &input,
                  const Value &inputId);

} // namespace weir::bus
