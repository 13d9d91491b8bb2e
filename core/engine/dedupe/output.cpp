#include "core/engine/dedupe/output.h"
#include "core/bus/forwarding.h"

namespace weir::dedupe {

Message outputFor(Message input, std::string_view stage, Verdict verdict,
                  std::optional<dialect::Position> identity)
{
    const char *isDuplicate = goesOutAsChanged(verdict) ? "FALSE" : "TRUE";
    input.setProperty(verdictProperty, Value::text(isDuplicate));
    bus::markAsOutput(input, fmt::format("{}\n{}", stage, isDuplicate),
                      identity ? *identity
                               : dialect::positionOf(input).value_or(dialect::Position()),
                      input.field(Message::Field::MessageId));
    return input;
}

} // namespace weir::dedupe
