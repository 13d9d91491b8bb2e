#pragma once

#include "core/bus/amqp/outcome.h"
#include "core/support/result.h"

namespace weir::sandbox {

/// A value, or the AMQP error that the client gets in its place.
template<typename T = void>
using Ruling = tl::expected<T, amqp::Condition>;

template<typename... Args>
tl::unexpected<amqp::Condition> refuse(const char *condition, fmt::format_string<Args...> format,
                                       Args &&...args)
{
    return tl::unexpected(
        amqp::Condition{condition, fmt::format(format, std::forward<Args>(args)...)});
}

/// The result, with its error as a refusal.
template<typename T>
Ruling<T> orRefuse(Result<T> result, const char *condition)
{
    return std::move(result).map_error([condition](const Error &error) {
        return amqp::Condition{condition, error.message};
    });
}

/// The status of a refused request, over HTTP or AMQP.
int httpStatusOf(const amqp::Condition &refusal);

} // namespace weir::sandbox
