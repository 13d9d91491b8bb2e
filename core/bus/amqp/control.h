#pragma once

#include "core/support/result.h"

#include <proton/error.hpp>
#include <proton/message.hpp>
#include <proton/types.hpp>

#include <map>
#include <optional>

/// The requests and replies of `$cbs` and `$management`. Users' messages never come this way,
/// because proton::message does not keep them exact.
namespace weir::amqp {

using ControlMap = std::map<std::string, proton::value>;

std::string encodeControl(const proton::message &message);
Result<proton::message> decodeControl(std::string_view bytes);
std::string encodeValue(const proton::value &value);
/// The bytes must be one whole value.
proton::value decodeValue(const std::string &bytes);

/// Empty if the value cannot be read as a T.
template<typename T, typename Holder>
std::optional<T> valueAs(const Holder &value)
{
    try {
        return proton::coerce<T>(value);
    } catch (const proton::error &) {
        return std::nullopt;
    }
}

/// One entry of a map; empty if it is missing or cannot be read as a T.
template<typename T>
std::optional<T> entryAs(const proton::value &map, const std::string &key)
{
    const ControlMap entries = valueAs<ControlMap>(map).value_or(ControlMap());
    const auto entry = entries.find(key);
    return entry == entries.end() ? std::nullopt : valueAs<T>(entry->second);
}

} // namespace weir::amqp
