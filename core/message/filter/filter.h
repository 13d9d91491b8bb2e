#pragma once

#include "core/support/result.h"

#include "core/message/value.h"
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace weir {
class Message;
}

namespace weir::filter {

struct Expression;

constexpr std::size_t maxLength = 4096;
constexpr int maxNesting = 64;

/// A Service Bus SQL filter. Immutable, so threads may share it.
class Filter
{
public:
    /// An error names the column at which the text stops making sense.
    static Result<Filter> parse(std::string_view text);

    /// For an operator's search, where no bus sets the rules: times compare as times.
    static Result<Filter> parseSearch(std::string_view text);

    /// Only true selects; unknown does not. Fails if the filter cannot be evaluated on this
    /// message, and with BadInput if a search compares one of its times with what is no time.
    Result<bool> selects(const Message &message) const;

    struct Name
    {
        std::string property;
        std::string hint; ///< What to say if no message has it.
    };
    /// The application properties that a search names.
    const std::vector<Name> &names() const { return m_names; }

    /// The filter as alternatives, each a list of properties that must all have a value. Fails,
    /// naming the construct, if it has more than `=`, IN, AND and OR on properties and constants.
    Result<std::vector<Properties>> asEqualities() const;

private:
    explicit Filter(std::shared_ptr<const Expression> root) : m_root(std::move(root)) {}

    std::shared_ptr<const Expression> m_root;
    std::vector<Name> m_names;
};

/// A rule's SQL action: SET and REMOVE statements on application properties.
class Action
{
public:
    static Result<Action> parse(std::string_view text);
    Result<> applyTo(Message &message) const;

private:
    struct Statement
    {
        std::string property;
        std::shared_ptr<const Expression> value; ///< Null removes it.
    };

    std::vector<Statement> m_statements;
};

} // namespace weir::filter
