#pragma once

#include "core/message/message.h"
#include "core/support/digest.h"

namespace weir::dedupe {

constexpr const char *stampAnnotation = "x-weir-judged";

/// What a change carries of each stage that it has passed, however far it travels. From this
/// alone, any desk can reach the stage.
struct Stamp
{
    std::string input; ///< The entity that the stage reads.
    Digest content;    ///< As the stage saw it, whatever a handler has made of it since.
};

std::vector<Stamp> stampsOf(const Message &message);
/// In place of an earlier one of the same input.
void addStamp(Message &message, const Stamp &stamp);
void inheritStamps(Message &output, const Message &input);

} // namespace weir::dedupe
