#include "core/operations/feeds/oddities.h"

#include "core/support/text.h"

namespace weir::feeds {
namespace {

// A column that is no key repeats itself long before this.
constexpr std::size_t keysRemembered = 200'000;

} // namespace

void Oddities::observe(const Origin &origin)
{
    const files::Record *record = origin.record;
    if (!record)
        return;
    if (std::exchange(m_file, &origin.file) != &origin.file)
        m_keysOfFile.clear();
    if (record->titleLines > 0 && m_firstTitle.empty())
        m_firstTitle =
            fmt::format("{}: line {} was taken as the header, and what is above it as a title.",
                        origin.file.name, record->titleLines + 1);

    const std::size_t hash = std::hash<std::string>()(record->key);
    if (m_keysOfFile.contains(hash)) {
        if (m_repeats++ == 0)
            m_firstRepeat = fmt::format("{}, line {}: the key '{}' comes again", origin.file.name,
                                        record->line, oneLine(record->key, 60));
    } else if (m_keysOfFile.size() < keysRemembered) {
        m_keysOfFile.insert(hash);
    }
}

std::vector<std::string> Oddities::warnings() const
{
    std::vector<std::string> warnings;
    if (!m_firstTitle.empty())
        warnings.push_back(m_firstTitle);
    if (m_repeats > 0)
        warnings.push_back(fmt::format(
            "{} ({} in all). Records with one key count as changes of each other; is this "
            "the right key field?",
            m_firstRepeat, counted(m_repeats, "repeat")));
    return warnings;
}

} // namespace weir::feeds
