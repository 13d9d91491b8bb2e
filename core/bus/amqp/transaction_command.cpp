#include "core/bus/amqp/transaction_command.h"

#include "core/message/message.h"

namespace weir::amqp {
namespace {

constexpr unsigned char declareCode = 0x31;
constexpr unsigned char dischargeCode = 0x32;
constexpr unsigned char valueSectionCode = 0x77;

} // namespace

std::optional<TransactionCommand> TransactionCommand::decode(std::string_view bytes)
{
    const Result<Message> message = Message::parse(bytes);
    const std::string body = message ? message->body().bytes : std::string();
    const auto section = encoding::describedOf(body);
    const auto command = section ? encoding::describedOf(section->value) : std::nullopt;
    auto fields = command ? encoding::itemsOf(command->value) : std::nullopt;
    if (!fields)
        return std::nullopt;

    const Value descriptor = Value::fromEncoded(command->descriptor);
    if (descriptor.asInteger() == declareCode || descriptor.toText() == "amqp:declare:list")
        return TransactionCommand{};
    if (descriptor.asInteger() != dischargeCode && descriptor.toText() != "amqp:discharge:list")
        return std::nullopt;
    fields->resize(2, encoding::null);
    const bool fails = Value::fromEncoded((*fields)[1]).asBoolean().value_or(false);
    return TransactionCommand{fails ? Kind::RollBack : Kind::Commit,
                              std::string(encoding::contentOf((*fields)[0]).value_or(""))};
}

std::string TransactionCommand::encode() const
{
    using encoding::described;
    if (kind == Kind::Declare)
        return described(valueSectionCode, described(declareCode, encoding::list({})));
    const std::string fields = encoding::list(
        {Value::binary(transaction).encoded(), Value::boolean(kind == Kind::RollBack).encoded()});
    return described(valueSectionCode, described(dischargeCode, fields));
}

} // namespace weir::amqp
