#include "core/operations/deadletters/item_list.h"

#include "core/support/error_text.h"
#include "core/support/storage/folder.h"

#include <QTemporaryFile>

#include <cstring>

namespace weir::deadletters {
namespace {

/// The texts follow it.
struct PackedItem
{
    std::int64_t number;
    dialect::Position position;
    std::int64_t state;
    std::array<std::uint32_t, 4> textSizes;
};

constexpr std::array packedTexts{&Item::messageId, &Item::destination, &Item::note, &Item::name};

} // namespace

Result<> ItemList::add(const Item &item)
{
    constexpr std::size_t partBytes = 1 << 20;
    PackedItem packed{item.number, item.position, std::int64_t(item.state)};
    std::ranges::transform(packedTexts, packed.textSizes.begin(),
                           [&item](auto text) { return std::uint32_t((item.*text).size()); });
    m_lastPart.append(reinterpret_cast<const char *>(&packed), sizeof packed);
    for (const auto text : packedTexts)
        m_lastPart += item.*text;
    if (m_lastPart.size() < partBytes)
        return {};

    if (!m_file) {
        WEIR_TRY(storage::makeFolderFor(m_path));
        m_file = std::make_shared<QTemporaryFile>(QString::fromStdString(m_path + ".XXXXXX"));
    }
    if (!m_file->isOpen() && !m_file->open())
        return problem();
    const Part part{m_file->size(), std::ssize(m_lastPart)};
    if (!m_file->seek(part.offset) || m_file->write(m_lastPart.data(), part.size) != part.size
        || !m_file->flush())
        return problem();
    m_parts.push_back(part);
    m_lastPart.clear();
    return {};
}

Failure ItemList::problem() const
{
    return fail(ErrorKind::Storage, "Cannot keep the preview's list of messages beside {}: {}.",
                m_path, errorTextOf(*m_file));
}

Result<bool> ItemList::Reader::next(Item &item)
{
    if (m_rest.empty() && m_nextPart < m_list.m_parts.size()) {
        const auto [offset, size] = m_list.m_parts[m_nextPart++];
        m_part.resize(size);
        if (!m_list.m_file->seek(offset) || m_list.m_file->read(m_part.data(), size) != size)
            return m_list.problem();
        m_rest = m_part;
    } else if (m_rest.empty() && m_nextPart++ == m_list.m_parts.size()) {
        m_rest = m_list.m_lastPart;
    }
    if (m_rest.empty())
        return false;

    PackedItem packed{};
    std::memcpy(&packed, m_rest.data(), sizeof packed);
    m_rest.remove_prefix(sizeof packed);
    item.number = packed.number;
    item.position = packed.position;
    item.state = Item::State(packed.state);
    for (std::size_t i = 0; i < packedTexts.size(); ++i) {
        item.*packedTexts[i] = m_rest.substr(0, packed.textSizes[i]);
        m_rest.remove_prefix(packed.textSizes[i]);
    }
    return true;
}

} // namespace weir::deadletters
