#include "core/operations/feeds/repeats.h"

#include "core/support/files/text_reader.h"
#include "core/support/text.h"

#include <QtEndian>

namespace weir::feeds {

std::uint64_t shortHash(const Digest &digest)
{
    return qFromLittleEndian<quint64>(digest.bytes.data());
}

Repeats::Repeats(const Feed &feed, const std::vector<FeedFile> &files)
    : m_files(files), m_isSnapshot(feed.isSnapshot),
      m_isStrict(feed.isSnapshot || feed.refusesRepeatedKeys),
      m_comparison(project::DedupeSettings{.compare = project::DedupeSettings::Compare::Json}),
      m_seed(shortHash(Digest::of(randomBytes(8))))
{}

Result<bool> Repeats::observe(const Origin &origin)
{
    // For a warning: a column that is no key repeats itself long before this.
    constexpr std::size_t keysRemembered = 200'000;
    if (std::exchange(m_file, &origin.file) != &origin.file && !m_isStrict) {
        m_slots.clear();
        m_used = 0;
    }
    if (m_used * 8 >= m_slots.size() * 7)
        grow();

    const files::Record &record = *origin.record;
    const Seen seen{std::max<std::uint64_t>(1, shortHash(Digest::of(record.key, m_seed))),
                    m_isStrict ? contentOf(record) : 0, std::uint64_t(m_file - m_files.data()),
                    std::uint64_t(record.line)};
    Seen &slot = slotFor(seen.key);
    if (slot.key == 0) {
        if (m_isStrict || m_used < keysRemembered) {
            slot = seen;
            ++m_used;
        }
        return false;
    }
    if (slot.content != seen.content)
        return files::errorAt(
            origin.file.path, record.line,
            fmt::format("the key '{}' is also on line {}{}, with different content. This feed may "
                        "have each key only once; does the key need another field?",
                        oneLine(record.key, 60), std::uint64_t(slot.line),
                        slot.file == seen.file ? "" : " of " + m_files[slot.file].path));
    if (m_count++ == 0)
        m_first = fmt::format("{}, line {}: the key '{}' comes again", origin.file.name,
                              record.line, oneLine(record.key, 60));
    return m_isSnapshot;
}

std::optional<std::string> Repeats::warning() const
{
    if (m_count == 0)
        return std::nullopt;
    return fmt::format("{} ({} in all). {}", m_first, counted(m_count, "repeat"),
                       m_isSnapshot ? "The content is the same, so each key is sent once."
                       : m_isStrict ? "The content is the same."
                                    : "Records with one key count as changes of each other; is "
                                      "this the right key field?");
}

std::uint64_t Repeats::contentOf(const files::Record &record) const
{
    // One table spells the same content in only one way.
    const bool isOneTable = record.headerLine != 0 && m_files.size() == 1;
    return shortHash(isOneTable ? Digest::of(record.body, m_seed)
                                : m_comparison.digestOf({record.body}, m_seed));
}

Repeats::Seen &Repeats::slotFor(std::uint64_t key)
{
    const std::size_t mask = m_slots.size() - 1;
    std::size_t place = key & mask;
    while (m_slots[place].key != 0 && m_slots[place].key != key)
        place = (place + 1) & mask;
    return m_slots[place];
}

void Repeats::grow()
{
    const std::size_t size = std::max<std::size_t>(1024, 2 * m_slots.size());
    for (const Seen &seen : std::exchange(m_slots, std::vector<Seen>(size))) {
        if (seen.key != 0)
            slotFor(seen.key) = seen;
    }
}

} // namespace weir::feeds
