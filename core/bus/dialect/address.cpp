#include "core/bus/dialect/address.h"

#include "core/support/text.h"

#include <QUrl>

namespace weir::dialect {
namespace {

constexpr std::string_view managementSuffix = "/$management";
constexpr std::string_view deadLetterSuffix = "/$DeadLetterQueue";

bool removeSuffix(std::string &text, std::string_view suffix)
{
    if (text.size() < suffix.size()
        || !equalIgnoringCase(std::string_view(text).substr(text.size() - suffix.size()), suffix))
        return false;
    text.resize(text.size() - suffix.size());
    return true;
}

} // namespace

Address Address::parse(std::string_view text)
{
    Address address{pathOf(text)};
    address.isManagement = removeSuffix(address.entity, managementSuffix);
    if (removeSuffix(address.entity, deadLetterSuffix))
        address.subQueue = removeSuffix(address.entity, "/$Transfer")
                               ? SubQueue::TransferDeadLetters
                               : SubQueue::DeadLetters;
    return address;
}

std::string pathOf(std::string_view addressOrUrl)
{
    QString path = QString::fromUtf8(addressOrUrl.data(), qsizetype(addressOrUrl.size()));
    if (path.contains("://"))
        path = QUrl(path).path();
    return path.split('/', Qt::SkipEmptyParts).join('/').toStdString();
}

std::string subscriptionPath(std::string_view topic, std::string_view subscription)
{
    return std::string(topic).append("/Subscriptions/").append(subscription);
}

std::string topLevelEntity(std::string_view entity)
{
    std::string parent(entity.substr(0, entity.rfind('/')));
    const bool isSubscription = parent != entity && removeSuffix(parent, "/Subscriptions");
    return isSubscription ? parent : std::string(entity);
}

std::string deadLetterAddress(std::string_view entity)
{
    return std::string(entity).append(deadLetterSuffix);
}

std::string Address::text() const
{
    if (subQueue == SubQueue::Main)
        return entity;
    return deadLetterAddress(subQueue == SubQueue::DeadLetters ? entity : entity + "/$Transfer");
}

std::string managementAddress(std::string_view address)
{
    return std::string(address).append(managementSuffix);
}

} // namespace weir::dialect
