#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace weir {

/// What a caller can do about a failure.
enum class ErrorKind {
    BadInput,  ///< The user's arguments or files; they must change.
    Transient, ///< May pass on a new connection. The operation may or may not have happened.
    LockLost,  ///< The message belongs to the bus again and will be redelivered.
    TooLarge,  ///< This one message can never be sent.
    NotFound,
    Denied,
    Refused, ///< The bus understood and said no.
    Storage, ///< A local store is full, damaged, newer than this program or in use.
    Cancelled,
};

struct Error
{
    ErrorKind kind;
    std::string message;   ///< For the operator. Never holds a secret.
    std::string condition; ///< The AMQP condition, if a bus gave one.
};

template<typename T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

template<typename... Args>
Failure fail(ErrorKind kind, fmt::format_string<Args...> format, Args &&...args)
{
    return Failure(Error{kind, fmt::format(format, std::forward<Args>(args)...)});
}

} // namespace weir

/// Returns the error of a failed Result from the enclosing function.
#define WEIR_TRY(...)                                                                              \
    do {                                                                                           \
        if (auto &&weirOutcome = (__VA_ARGS__); !weirOutcome)                                      \
            return ::tl::make_unexpected(weirOutcome.error());                                     \
    } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration
#define WEIR_JOIN_TOKENS(a, b) a##b
#define WEIR_JOIN(a, b) WEIR_JOIN_TOKENS(a, b)
#define WEIR_ASSIGN_THROUGH(holder, target, ...)                                                   \
    auto holder = (__VA_ARGS__);                                                                   \
    if (!holder)                                                                                   \
        return ::tl::make_unexpected(holder.error());                                              \
    target = std::move(*holder)
// NOLINTEND(bugprone-macro-parentheses)

/// As WEIR_TRY, and moves the value into `target`, which may be a declaration.
#define WEIR_ASSIGN(target, ...)                                                                   \
    WEIR_ASSIGN_THROUGH(WEIR_JOIN(weirValue, __COUNTER__), target, __VA_ARGS__)
