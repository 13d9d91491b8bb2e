#pragma once

#include "core/support/files/records.h"

#include <map>
#include <utility>

namespace weir::files {

/// Gathers what was skipped or guessed in a table, until a record can carry it.
class TableNotes
{
public:
    /// Of each kind only the first few are told, since a long report has a header on every page.
    template<typename... Args>
    void add(fmt::format_string<Args...> format, Args &&...args)
    {
        constexpr int most = 5;
        const int count = ++m_counts[fmt::string_view(format).data()];
        if (count <= most)
            m_notes.push_back(fmt::format(format, std::forward<Args>(args)...)
                              + (count == most ? " Any more of this kind are not listed." : ""));
    }

    /// A note that is also the record's doubt, if `isDoubtful`.
    template<typename... Args>
    void addGuess(bool isDoubtful, fmt::format_string<const Args &...> format, const Args &...args)
    {
        add(format, args...);
        if (isDoubtful && m_doubt.empty())
            m_doubt = fmt::format(format, args...);
    }

    void moveTo(Record &record)
    {
        for (std::string &note : std::exchange(m_notes, {}))
            record.notes.push_back(std::move(note));
        if (!m_doubt.empty())
            record.doubt = std::exchange(m_doubt, {});
    }

private:
    std::vector<std::string> m_notes;
    std::string m_doubt;
    std::map<const char *, int> m_counts;
};

} // namespace weir::files
