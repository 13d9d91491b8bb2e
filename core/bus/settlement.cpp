#include "core/bus/settlement.h"

#include "core/bus/dialect/names.h"
#include "core/support/text.h"

namespace weir::bus::settlement {

using Kind = amqp::Outcome::Kind;

amqp::Outcome complete()
{
    return amqp::Outcome::accepted();
}

amqp::Outcome abandon()
{
    return {Kind::Modified};
}

amqp::Outcome release()
{
    return amqp::Outcome::released();
}

amqp::Outcome deadLetter(std::string_view reason, std::string_view description)
{
    constexpr std::size_t maxBytes = 4000; // The bus allows 4,096 characters.
    amqp::Outcome outcome = amqp::Outcome::rejected({dialect::condition::deadLetter});
    outcome.details = {
        {dialect::deadLetterReason, Value::text(shortened(reason, maxBytes))},
        {dialect::deadLetterDescription, Value::text(shortened(description, maxBytes))}};
    return outcome;
}

amqp::Outcome defer()
{
    return {.kind = Kind::Modified, .undeliverable = true};
}

} // namespace weir::bus::settlement
