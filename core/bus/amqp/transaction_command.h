#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::amqp {

/// A message to a transaction coordinator.
struct TransactionCommand
{
    enum class Kind { Declare, Commit, RollBack };

    Kind kind = Kind::Declare;
    std::string transaction;

    static std::optional<TransactionCommand> decode(std::string_view bytes);
    std::string encode() const;
};

} // namespace weir::amqp
