#include "core/dedupe/output.h"

#include "core/base/text.h"

namespace weir::dedupe {

Message outputFor(Message input, std::string_view stage, Verdict verdict)
{
    const char *isDuplicate = goesOutAsChanged(verdict) ? "FALSE" : "TRUE";
    const Value inputId = input.field(Message::Field::MessageId);
    const dialect::Position position = dialect::positionOf(input).value_or(dialect::Position());
    const Digest id =
        Digest::of(fmt::format("{}\n{}\n{}\n{}\n{}", stage, isDuplicate, position.enqueuedMs,
                               position.sequence, inputId.toText()));

    dialect::removeBrokerFields(input);
    input.setField(Message::Field::MessageId, Value::text(toHex(id.view())));
    input.setProperty(verdictProperty, Value::text(isDuplicate));
    if (!inputId.isNull())
        input.setProperty(inputIdProperty, inputId);
    return input;
}

} // namespace weir::dedupe
