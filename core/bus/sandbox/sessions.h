#pragma once

#include "core/support/time.h"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace weir::sandbox {

/// Which of a queue's active messages belong to which message session, and which sessions are
/// locked. It lives in memory.
class Sessions
{
public:
    void add(const std::string &id, std::int64_t sequence);
    void remove(std::int64_t sequence);
    const std::set<std::int64_t> &messagesOf(const std::string &id) const;

    /// Of those that are not locked, the one with the oldest message.
    std::optional<std::string> nextFree() const;
    /// Empty unless it is locked.
    std::optional<Timestamp> lockEnd(const std::string &id) const;
    void lock(const std::string &id, Timestamp until) { m_locks[id] = until; }
    void unlock(const std::string &id) { m_locks.erase(id); }

private:
    std::map<std::string, std::set<std::int64_t>> m_messages;
    std::map<std::int64_t, std::string> m_sessionOf;
    std::set<std::int64_t> m_oldest; ///< One for each session.
    std::map<std::string, Timestamp> m_locks;
};

} // namespace weir::sandbox
