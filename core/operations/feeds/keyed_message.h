#pragma once

#include "core/engine/dedupe/key.h"

namespace weir::feeds {

void giveFreshId(Message &message);
/// A durable message with an id that no other has.
Message freshMessage(std::string_view body, std::string_view contentType);
/// A fresh message as a dedupe stage expects it.
Message keyedMessage(const dedupe::Key &key, std::string_view json);

} // namespace weir::feeds
