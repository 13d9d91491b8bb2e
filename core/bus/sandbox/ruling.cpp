#include "core/bus/sandbox/ruling.h"

#include "core/bus/dialect/names.h"

#include <map>

namespace weir::sandbox {

int httpStatusOf(const amqp::Condition &refusal)
{
    namespace condition = dialect::condition;
    static const std::map<std::string, int> statuses = {
        {condition::unauthorized, 401},    {condition::notFound, 404},
        {condition::messageNotFound, 404}, {condition::lockLost, 410},
        {condition::sessionLockLost, 410}, {condition::alreadyExists, 409},
        {condition::internalError, 500},   {condition::busy, 503},
        {condition::notImplemented, 501}};
    const auto known = statuses.find(refusal.name);
    return known == statuses.end() ? 400 : known->second;
}

} // namespace weir::sandbox
