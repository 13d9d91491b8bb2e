#include "core/bus/dialect/layout.h"

#include "core/bus/dialect/address.h"
#include "core/bus/rabbitmq/words.h"
#include "core/support/text.h"

namespace weir::dialect {

std::string Layout::nodeOf(BusKind kind, const std::string &address) const
{
    if (kind == BusKind::ServiceBus)
        return address;
    Address parsed = Address::parse(address);
    if (const auto declared = spellings.find(caseFolded(parsed.entity));
        declared != spellings.end())
        parsed.entity = declared->second;
    if (const auto written = addresses.find(parsed.text()); written != addresses.end())
        return written->second;
    if (kind == BusKind::Plain || (address.starts_with('/') && parsed.subQueue == SubQueue::Main))
        return address;
    // Never a bare name: RabbitMQ would quietly create a queue that is not durable.
    if (parsed.subQueue == SubQueue::Main)
        return topics.contains(parsed.entity) ? rabbit::exchangeNode(parsed.entity)
                                              : rabbit::queueNode(parsed.entity);
    return rabbit::queueNode(parsed.subQueue == SubQueue::DeadLetters ? parsed.entity + ".dlq"
                                                                      : parsed.text());
}

int Layout::creditsPerSend(const std::string &entity) const
{
    const std::string prefix = caseFolded(subscriptionPath(entity, ""));
    return 1
           + int(std::distance(spellings.lower_bound(prefix),
                               spellings.lower_bound(prefix + '\xFF')));
}

} // namespace weir::dialect
