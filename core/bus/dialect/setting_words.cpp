#include "core/bus/dialect/setting_words.h"

#include "core/bus/dialect/entity.h"
#include "core/support/text.h"

#include <map>

namespace weir::dialect {
namespace {

/// In the largest unit that loses nothing.
std::string secondsInWords(std::int64_t seconds)
{
    for (const auto &[size, unit] :
         {std::pair(86'400, "day"), std::pair(3600, "hour"), std::pair(60, "minute")}) {
        if (seconds % size == 0)
            return counted(seconds / size, unit);
    }
    return counted(seconds, "second");
}

/// A queue's argument starts with x-, and the same setting in a policy does not.
std::pair<std::string, std::string> argumentInWords(const std::string &key,
                                                    const std::string &value)
{
    static const std::map<std::string, std::string> labels{
        {"queue-type", "Queue type"},
        {"message-ttl", "Messages expire"},
        {"expires", "Deleted if unused"},
        {"delivery-limit", "Redeliveries, at most"},
        {"max-length", "Messages, at most"},
        {"max-length-bytes", "Bytes, at most"},
        {"max-priority", "Highest priority"},
        {"overflow", "When full"},
        {"dead-letter-exchange", "Dead-letter exchange"},
        {"dead-letter-routing-key", "Dead-letter key"},
        {"dead-letter-strategy", "Dead-lettering"},
        {"single-active-consumer", "One active consumer"}};
    static const std::map<std::string, std::string> phrases{
        {"overflow=drop-head", "drops the oldest"},
        {"overflow=reject-publish", "refuses new messages"},
        {"overflow=reject-publish-dlx", "dead-letters new messages"},
        {"dead-letter-exchange=", "the default one"},
        {"dead-letter-strategy=at-least-once", "at least once"},
        {"dead-letter-strategy=at-most-once", "at most once"},
        {"delivery-limit=-1", "unlimited"},
        {"single-active-consumer=true", "yes"},
        {"single-active-consumer=false", "no"}};
    const bool isArgument = key.starts_with("x-");
    const std::string name = key.substr(isArgument ? 2 : 0);
    const auto known = labels.find(name);
    if (known == labels.end())
        return {key, value};
    const std::string label = known->second + (isArgument ? "" : " (policy)");
    if (const auto phrase = phrases.find(name + '=' + value); phrase != phrases.end())
        return {label, phrase->second};
    if (name.starts_with("dead-letter") || !matches(value, R"(\d{1,18})"))
        return {label, value};
    const std::int64_t number = std::stoll(value);
    if (name != "message-ttl" && name != "expires")
        return {label, grouped(number)};
    const bool isWholeSeconds = number > 0 && number % 1000 == 0;
    return {label, "after "
                       + (isWholeSeconds ? secondsInWords(number / 1000)
                                         : counted(number, "millisecond"))};
}

} // namespace

std::pair<std::string, std::string> settingInWords(const std::string &key, const std::string &value)
{
    static const std::map<std::string, std::string> labels{
        {"status", "Status"},
        {"max_deliveries", "Deliveries, at most"},
        {"lock_seconds", "Lock"},
        {"sessions", "Sessions"},
        {"time_to_live_seconds", "Messages expire"},
        {"dead_letter_expired", "Dead-letter on expiry"},
        {"forward_to", "Forward to"},
        {"forward_dead_letters_to", "Forward dead letters to"},
        {"duplicate_window_seconds", "Duplicate detection"},
        {"max_message_kilobytes", "Largest message"},
        {"partitioned", "Partitioned"},
        {"dead_letters_go_to", "Dead letters go to"},
        {"auto_delete", "Goes with its consumers"},
        {"consumers", "Consumers"},
        {"policy", "Policy"},
        {"bindings", "Bindings"}};
    const auto known = labels.find(key);
    if (known == labels.end())
        return argumentInWords(key, value);
    const std::string &label = known->second;
    if (key == "dead_letters_go_to")
        return {label, value == "deleted" ? "nowhere: they are deleted" : value};
    if (key == "policy" || key == "bindings")
        return {label, value};
    if (key.starts_with("forward"))
        return {label, value.empty() ? "none" : value};
    if (value == "true" || value == "false")
        return {label, value == "true" ? "yes" : "no"};
    if (!matches(value, R"(\d{1,18})"))
        return {label, value};
    const std::int64_t number = std::stoll(value);
    if (key == "time_to_live_seconds")
        return {label, number == 0 ? "never" : "after " + secondsInWords(number)};
    if (key == "max_deliveries" && number == unlimitedDeliveries)
        return {label, "unlimited"};
    if (key.ends_with("_seconds"))
        return {label, number == 0 ? "off" : secondsInWords(number)};
    return {label, grouped(number) + (key.ends_with("_kilobytes") ? " KB" : "")};
}

} // namespace weir::dialect
