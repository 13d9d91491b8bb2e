#include "core/dialect/conditions.h"

#include "core/dialect/names.h"

#include <map>

namespace weir::dialect {

Error errorFrom(std::string_view condition, std::string_view description)
{
    static const std::map<std::string_view, ErrorKind> kinds = {
        {condition::lockLost, ErrorKind::LockLost},
        {"com.microsoft:session-lock-lost", ErrorKind::LockLost},
        {condition::sizeExceeded, ErrorKind::TooLarge},
        {condition::notFound, ErrorKind::NotFound},
        {condition::messageNotFound, ErrorKind::NotFound},
        {condition::unauthorized, ErrorKind::Denied},
        {"com.microsoft:auth-failed", ErrorKind::Denied},
        {condition::argumentError, ErrorKind::Refused},
        {condition::decodeError, ErrorKind::Refused},
        {condition::notAllowed, ErrorKind::Refused},
        {condition::notImplemented, ErrorKind::Refused},
        {condition::quotaExceeded, ErrorKind::Refused},
        {"com.microsoft:argument-out-of-range", ErrorKind::Refused},
        {condition::disabled, ErrorKind::Refused},
    };
    const auto known = kinds.find(condition);
    return {known == kinds.end() ? ErrorKind::Transient : known->second,
            description.empty() ? fmt::format("The bus answered {}.", condition)
                                : std::string(description)};
}

} // namespace weir::dialect
