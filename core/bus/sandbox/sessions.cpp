#include "core/bus/sandbox/sessions.h"

namespace weir::sandbox {

void Sessions::add(const std::string &id, std::int64_t sequence)
{
    std::set<std::int64_t> &messages = m_messages[id];
    if (!messages.empty())
        m_oldest.erase(*messages.begin());
    messages.insert(sequence);
    m_oldest.insert(*messages.begin());
    m_sessionOf[sequence] = id;
}

void Sessions::remove(std::int64_t sequence)
{
    const auto entry = m_sessionOf.extract(sequence);
    if (!entry)
        return;
    const auto session = m_messages.find(entry.mapped());
    session->second.erase(sequence);
    m_oldest.erase(sequence);
    if (session->second.empty())
        m_messages.erase(session);
    else
        m_oldest.insert(*session->second.begin());
}

const std::set<std::int64_t> &Sessions::messagesOf(const std::string &id) const
{
    static const std::set<std::int64_t> none;
    const auto found = m_messages.find(id);
    return found == m_messages.end() ? none : found->second;
}

std::optional<std::string> Sessions::nextFree() const
{
    for (const std::int64_t sequence : m_oldest) {
        if (const std::string &id = m_sessionOf.at(sequence); !m_locks.contains(id))
            return id;
    }
    return std::nullopt;
}

std::optional<Timestamp> Sessions::lockEnd(const std::string &id) const
{
    const auto found = m_locks.find(id);
    return found == m_locks.end() ? std::nullopt : std::optional(found->second);
}

} // namespace weir::sandbox
