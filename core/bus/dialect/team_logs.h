#pragma once

#include <array>
#include <chrono>
#include <string_view>

// The entities through which engines and desks reach one another.
namespace weir::dialect {

/// Any number may read it, and none removes a message by that.
struct TeamLog
{
    const char *path;
    std::chrono::seconds retention;
};

constexpr TeamLog heartbeatLog{"weir.team.heartbeats", std::chrono::minutes(1)};
constexpr TeamLog controlLog{"weir.team.control", std::chrono::minutes(1)};
constexpr TeamLog answerLog{"weir.team.answers", std::chrono::minutes(1)};
/// The Basic tier keeps nothing for longer.
constexpr TeamLog historyLog{"weir.team.history", std::chrono::days(14)};
inline constexpr std::array teamLogs{heartbeatLog, controlLog, answerLog, historyLog};

/// Lists of entities leave them out.
inline bool isTeamLog(std::string_view path)
{
    return path.starts_with("weir.team.");
}

} // namespace weir::dialect
