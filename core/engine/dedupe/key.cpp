#include "core/engine/dedupe/key.h"

#include "core/bus/dialect/names.h"
#include "core/support/files/key_field.h"
#include "core/support/text.h"

#include <cmath>

namespace weir::dedupe {
namespace {

tl::expected<std::string, Rejection> partOf(const Message &message, const char *name)
{
    const auto reject = [name](const char *reason, std::string_view problem) {
        return tl::unexpected(
            Rejection{std::string(reason) + name,
                      fmt::format("The property '{}' {}, so the message cannot be compared "
                                  "with an earlier one.",
                                  name, problem)});
    };
    const std::optional<Value> value = message.property(name);
    if (!value)
        return reject("Missing", "is missing");

    switch (value->kind()) {
    case Value::Kind::Null:
        return reject("Missing", "is null");
    case Value::Kind::Text:
    case Value::Kind::Integer:
    case Value::Kind::Uuid:
        if (std::string text = value->toText(); !trimmed(text).empty())
            return text;
        return reject("Missing", "is empty");
    case Value::Kind::Real:
        // JavaScript has only this kind of number; below 2^53 a whole one is exact.
        if (const double number = *value->asReal();
            number == std::trunc(number) && std::abs(number) < 0x1p53)
            return std::to_string(std::int64_t(number));
        [[fallthrough]];
    default:
        return reject("Invalid", "is not text, an integer or a UUID");
    }
}

} // namespace

tl::expected<Key, Rejection> keyOf(const Message &message)
{
    auto process = partOf(message, dialect::processProperty);
    auto id = partOf(message, dialect::keyProperty);
    if (!process && !id)
        return tl::unexpected(
            Rejection{process.error().reason + ", " + id.error().reason,
                      process.error().description + ' ' + id.error().description});
    WEIR_TRY(process);
    WEIR_TRY(id);
    return Key{std::move(*process), std::move(*id)};
}

tl::expected<void, Rejection> supplyKey(Message &message, const std::string &process,
                                        const std::vector<std::string> &keyFields)
{
    if (!process.empty() && !message.property(dialect::processProperty))
        message.setProperty(dialect::processProperty, Value::text(process));
    if (keyFields.empty() || message.property(dialect::keyProperty))
        return {};
    const Result<std::string> key =
        json::parse(message.body().bytes).and_then([&](const json::Node &record) {
            return files::keyOf(record, keyFields);
        });
    if (!key)
        return tl::unexpected(Rejection{"MissingPrimaryKey", "No key can be taken from the body: "
                                                                 + key.error().message});
    message.setProperty(dialect::keyProperty, Value::text(*key));
    return {};
}

} // namespace weir::dedupe
