#include "core/bus/dialect/conditions.h"

#include "core/bus/dialect/names.h"

#include <QRegularExpression>
#include <map>

namespace weir::dialect {
namespace {

// The bus has one condition for many refusals, so only its words tell. An entity's name is quoted.
bool saysOutsideNames(const Error &error, const QRegularExpression &words)
{
    static const QRegularExpression name(R"((?<!\w)'(?!Basic')[^']*')");
    return QString::fromStdString(error.message).remove(name).contains(words);
}

} // namespace

Error errorFrom(std::string_view condition, std::string_view description)
{
    static const std::map<std::string_view, ErrorKind> kinds = {
        {condition::lockLost, ErrorKind::LockLost},
        {condition::sessionLockLost, ErrorKind::LockLost},
        {condition::sessionBusy, ErrorKind::LockLost},
        {condition::alreadyExists, ErrorKind::Refused},
        {"amqp:precondition-failed", ErrorKind::Refused},
        {"amqp:resource-deleted", ErrorKind::NotFound},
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
                                : std::string(description),
            std::string(condition)};
}

bool isThrottling(const Error &error)
{
    return error.condition == condition::busy;
}

bool isRoutine(const Error &error)
{
    return error.condition == condition::detachForced || error.condition == condition::forced;
}

bool awaitsOperator(const Error &error)
{
    return error.condition == condition::disabled || error.condition == condition::quotaExceeded;
}

bool isSilence(const Error &error)
{
    static const QRegularExpression words(R"((?i)\bidle|\btimed? ?-?out|heartbeat|inactiv)");
    return error.condition == condition::quotaExceeded && saysOutsideNames(error, words);
}

// A key that only a transaction needs is no fault of its message, which would pass outside one.
bool objectsToTransactions(const Error &error)
{
    static const QRegularExpression transactions(
        R"((?i)(^|\s)transaction|\bbasic\b.{0,2}(tier|sku))");
    static const QRegularExpression key(R"((?i)partition.?key)");
    static const QRegularExpression lack(
        R"((?i)\b(need|requir|missing|without|not (specified|set)))");
    return error.kind == ErrorKind::Refused && !awaitsOperator(error)
           && saysOutsideNames(error, transactions)
           && (!saysOutsideNames(error, key) || saysOutsideNames(error, lack));
}

} // namespace weir::dialect
