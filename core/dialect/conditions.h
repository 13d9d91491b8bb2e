#pragma once

#include "core/base/result.h"

#include <string_view>

namespace weir::dialect {

/// What an AMQP error condition means for the caller. An unknown one counts as transient.
Error errorFrom(std::string_view condition, std::string_view description);

} // namespace weir::dialect
