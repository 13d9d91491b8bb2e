#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/bus/receiver.h"

#include <map>

namespace weir::engine {

/// Messages whose settlement went out and got no answer.
template<typename T>
class InDoubtCommits
{
public:
    void add(const dialect::Position &position, T entry)
    {
        m_entries[position.sequence] = std::move(entry);
    }
    std::int64_t size() const { return std::ssize(m_entries); }
    /// Peeks, and gives those that have left the input. The others will come again, and so are
    /// counted then. Without a peek nobody can tell.
    Result<std::vector<T>> resolve(bus::Receiver &input)
    {
        std::vector<T> gone;
        if (!input.connection().capabilities().safePeek)
            m_entries.clear();
        if (m_entries.empty())
            return gone;
        const std::int64_t last = m_entries.rbegin()->first;
        WEIR_TRY(input.management().browse(
            m_entries.begin()->first, dialect::limit::peekPage, [&](const Message &message) {
                const std::int64_t sequence =
                    dialect::positionOf(message).value_or(dialect::Position()).sequence;
                m_entries.erase(sequence);
                return sequence < last;
            }));
        for (auto &entry : std::exchange(m_entries, {}))
            gone.push_back(std::move(entry.second));
        return gone;
    }

private:
    std::map<std::int64_t, T> m_entries; ///< By sequence number.
};

} // namespace weir::engine
