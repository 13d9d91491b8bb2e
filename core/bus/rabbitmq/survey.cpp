#include "core/bus/rabbitmq/survey.h"

#include <QStringList>
#include <fmt/format.h>

#include <array>
#include <set>

namespace weir::rabbitmq {
namespace {

/// In a topic binding, * stands for one word and # for any number.
bool meetsTopic(const std::string &pattern, const std::string &key)
{
    const QStringList words = QString::fromStdString(key).split('.');
    std::set<qsizetype> taken{0}; // How many words the pattern so far can stand for.
    for (const QString &part : QString::fromStdString(pattern).split('.')) {
        std::set<qsizetype> next;
        for (const qsizetype count : taken) {
            for (qsizetype more = count; part == "#" && more <= words.size(); ++more)
                next.insert(more);
            if (count < words.size() && (part == "*" || part == words[count]))
                next.insert(count + 1);
        }
        taken = std::move(next);
    }
    return taken.contains(words.size());
}

/// The queues that a message with any of these keys may reach. Without keys, it may have any.
void collectQueues(const Survey &survey, const std::string &name, const std::set<std::string> &keys,
                   std::set<std::string> &passed, std::set<std::string> &queues)
{
    const auto found = survey.exchanges.find(name);
    if (found == survey.exchanges.end() || !passed.insert(name).second)
        return;
    const auto &[type, bindings] = found->second;
    const auto follow = [&](const Survey::Target &target) {
        if (target.isQueue)
            queues.insert(target.name);
        else
            collectQueues(survey, target.name, keys, passed, queues);
    };
    if (type == "direct" && !keys.empty()) {
        for (const std::string &key : keys) {
            for (auto [each, end] = bindings.equal_range(key); each != end; ++each)
                follow(each->second);
        }
        return;
    }
    for (const auto &binding : bindings) {
        if (type != "topic" || keys.empty()
            || std::ranges::any_of(
                keys, [&](const std::string &key) { return meetsTopic(binding.first, key); }))
            follow(binding.second);
    }
}

/// Those that its dead letters have. None if they may have any.
std::set<std::string> deadLetterKeysOf(const Survey &survey, const std::string &name,
                                       const Survey::Queue &queue)
{
    if (const auto key = queue.setting("dead-letter-routing-key"))
        return {*key};
    std::set<std::string> keys{name};
    for (const auto &[exchange, key] : queue.bindings) {
        const std::string &type = survey.exchanges.at(exchange).type;
        if (type != "direct" && (type != "topic" || key.find_first_of("*#") != std::string::npos))
            return {};
        keys.insert(key);
    }
    return keys;
}

} // namespace

std::string DeadLetterRoute::text() const
{
    return fmt::format(
        fmt::runtime(std::array{"unknown", "deleted", "{}, which may be a live queue", "{}",
                                "{}, with those of other queues"}
                         .at(std::size_t(kind))),
        queue);
}

std::optional<std::string> Survey::Queue::setting(const std::string &name) const
{
    if (const Value argument = valueIn(arguments, "x-" + name); !argument.isNull())
        return argument.toText();
    const auto defined = policy.find(name);
    return defined == policy.end() ? std::nullopt : std::optional(defined->second);
}

std::optional<std::int64_t> Survey::Queue::lowerOfBoth(const std::string &name) const
{
    const auto defined = policy.find(name);
    std::optional<std::int64_t> lowest;
    for (const std::string &text :
         {setting(name).value_or("-1"), defined == policy.end() ? "-1" : defined->second}) {
        if (const std::int64_t number = QByteArrayView(text).toLongLong(); number >= 0)
            lowest = std::min(number, lowest.value_or(number));
    }
    return lowest;
}

// An argument or a policy lifts the default with -1, but neither lifts the other.
std::optional<std::int64_t>
Survey::Queue::deliveryLimit(std::optional<std::int64_t> byDefault) const
{
    return setting("delivery-limit") ? lowerOfBoth("delivery-limit") : byDefault;
}

bool Survey::Queue::retriesThrough(const Queue &target) const
{
    const bool isDelay = setting("message-ttl") && consumers == 0;
    return isDelay || target.setting("dead-letter-exchange");
}

void Survey::followDeadLetters()
{
    using Kind = DeadLetterRoute::Kind;
    std::map<std::string, int> sources;
    for (auto &[name, queue] : queues) {
        std::set<std::string> passed;
        std::set<std::string> reached;
        if (const auto exchange = queue.setting("dead-letter-exchange"))
            collectQueues(*this, *exchange, deadLetterKeysOf(*this, name, queue), passed, reached);
        for (const std::string &target : reached)
            ++sources[target];
        const auto target = reached.size() == 1 ? queues.find(*reached.begin()) : queues.end();
        if (target == queues.end()) {
            queue.deadLetters = {reached.empty() && queue.showsPolicy ? Kind::Dropped
                                                                      : Kind::Unknown};
            continue;
        }
        queue.deadLetters = {queue.retriesThrough(target->second) ? Kind::Retried : Kind::Own,
                             target->first};
    }
    for (auto &entry : queues) {
        DeadLetterRoute &route = entry.second.deadLetters;
        if (route.kind == Kind::Own && sources[route.queue] > 1)
            route.kind = Kind::Shared;
    }
}

} // namespace weir::rabbitmq
