#pragma once

#include "core/engine/dedupe/key.h"

// A deletion must pass the filters, and take the session, that its key's changes did. So a store
// keeps the envelope of each key's last change: its properties, and the fields that route it.
namespace weir::dedupe {

/// Empty if the message has nothing but its key, as when `weirctl send` made it.
std::string envelopeOf(const Message &message);

/// What all of them have alike.
std::string commonEnvelope(const std::vector<std::string> &envelopes);

/// A message for the key, with that envelope and an empty body.
Message messageIn(const std::string &envelope, const Key &key);

} // namespace weir::dedupe
