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
        {"partitioned", "Partitioned"}};
    const auto known = labels.find(key);
    if (known == labels.end())
        return {key, value};
    const std::string &label = known->second;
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
