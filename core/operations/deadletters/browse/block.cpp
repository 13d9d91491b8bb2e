#include "core/operations/deadletters/browse/block.h"

#include "core/message/bodies/content.h"
#include "core/support/digest.h"

#include <QtEndian>

#include <algorithm>
#include <cstring>

namespace weir::deadletters {
namespace {

struct BlockEntry
{
    qint64_le sequence;
    qint64_le enqueuedMs;
    quint32_le envelopeBytes;
    quint32_le textBytes;
    quint32_le restBytes;
    quint16_le cause;
    quint16_le plainFrom;
};
static_assert(sizeof(BlockEntry) == 32);

/// Loops over so many bytes, with no branch, become vector instructions.
constexpr std::size_t stride = 32;

std::string_view takeFront(std::string_view &bytes, std::size_t count)
{
    const std::string_view front = bytes.substr(0, count);
    bytes.remove_prefix(front.size());
    return front;
}

std::string takeText(std::string_view &bytes)
{
    const std::size_t size = encoding::firstValue(bytes).value_or(bytes).size();
    const std::string_view value = takeFront(bytes, size);
    return std::string(value.size() > 1 ? encoding::contentOf(value).value_or("") : "");
}

/// ASCII without escapes, whose search text is itself in lower case.
bool isPlainText(std::string_view text)
{
    const auto oddity = [](unsigned char c) { return std::uint8_t(c >> 7 | int(c == '\\')); };
    std::uint8_t odd = 0;
    for (; text.size() >= stride; text.remove_prefix(stride)) {
        for (std::size_t i = 0; i < stride; ++i)
            odd |= oddity(text[i]);
    }
    return odd == 0 && std::ranges::none_of(text, oddity);
}

/// `wanted` is case-folded, and so is all of `text` but for ASCII letters.
bool containsInAnyCase(std::string_view text, std::string_view wanted)
{
    if (wanted.empty() || text.size() < wanted.size())
        return wanted.empty();
    const auto isAt = [&](std::size_t place) {
        return std::equal(wanted.begin(), wanted.end(), text.begin() + place, [](char w, char c) {
            return w == (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
        });
    };
    // Three of its bytes, without the bit that tells the case, rule out nearly every place.
    const auto mayBeAt = [&, middle = wanted.size() / 2, end = wanted.size() - 1](std::size_t at) {
        return std::uint8_t(std::uint8_t((text[at] ^ wanted[0])
                                         | (text[at + middle] ^ wanted[middle])
                                         | (text[at + end] ^ wanted[end]) | 0x20)
                            == 0x20);
    };
    const std::size_t places = text.size() - wanted.size() + 1;
    for (std::size_t next = 0; next < places; next += stride) {
        std::uint8_t isWorthALook = places < stride ? 1 : 0;
        const std::size_t from = places < stride ? 0 : std::min(next, places - stride);
        if (places >= stride) {
            for (std::size_t i = 0; i < stride; ++i)
                isWorthALook |= mayBeAt(from + i);
        }
        for (std::size_t at = next; isWorthALook && at < std::min(next + stride, places); ++at) {
            if (mayBeAt(at) && isAt(at))
                return true;
        }
    }
    return false;
}

/// Whole sections, up to the body.
std::string_view envelopeIn(std::string_view bytes, std::size_t mostBytes)
{
    std::size_t size = 0;
    while (const auto section = encoding::firstValue(bytes.substr(size, mostBytes - size)))
        size += section->size();
    return bytes.substr(0, size);
}

} // namespace

Result<Message> CachedLetter::message() const
{
    std::string bytes;
    bytes.reserve(envelope.size() + rest.size());
    return Message::parse(bytes.append(envelope).append(rest));
}

bool CachedLetter::contains(std::string_view wanted) const
{
    if (plainFrom > 0 && plainFrom <= rest.size())
        return containsInAnyCase(text, wanted) || containsInAnyCase(rest.substr(plainFrom), wanted);
    if (!text.empty())
        return containsInAnyCase(text, wanted);
    const Result<Message> letter = message();
    return letter && containsInAnyCase(searchTextOf(*letter), wanted);
}

Block Block::of(const BlockColumns<std::string_view> &columns)
{
    auto [entries, causes, envelopes, texts, rests] = columns;
    Block block;
    while (!causes.empty())
        block.causes.push_back({takeText(causes), takeText(causes)});
    block.letters.reserve(entries.size() / sizeof(BlockEntry));
    for (BlockEntry entry{}; entries.size() >= sizeof entry;) {
        std::memcpy(&entry, takeFront(entries, sizeof entry).data(), sizeof entry);
        if (entry.cause >= block.causes.size()) // Only in a damaged file.
            block.causes.resize(entry.cause + 1);
        block.letters.push_back({entry.sequence, entry.enqueuedMs, entry.cause, entry.plainFrom,
                                 takeFront(envelopes, entry.envelopeBytes),
                                 takeFront(texts, entry.textBytes),
                                 takeFront(rests, entry.restBytes)});
    }
    return block;
}

void BlockDraft::add(Message &letter)
{
    const dialect::Position position = positionOf(letter);
    const std::string bytes = letter.encode();
    const std::string_view envelope = envelopeIn(bytes, letter.envelopeSize());
    CachedLetter cached{.sequence = position.sequence,
                        .enqueuedMs = position.enqueuedMs,
                        .cause = numberOfCauseOf(letter),
                        .envelope = envelope,
                        .rest = std::string_view(bytes).substr(envelope.size())};
    const bodies::Content body = bodies::Content::of(letter);
    if (body.wrappings.empty() && cached.rest.ends_with(body.bytes)
        && cached.rest.size() - body.bytes.size() <= UINT16_MAX && isPlainText(body.bytes))
        cached.plainFrom = std::uint16_t(cached.rest.size() - body.bytes.size());
    if (cached.plainFrom > 0)
        letter.removeBody();
    // A body can inflate a thousandfold. Such a text is left empty, and made for each search.
    constexpr std::size_t mostGrowth = 4;
    const std::string text =
        body.bytes.size() <= mostGrowth * bytes.size() ? searchTextOf(letter) : "";
    if (text.size() <= mostGrowth * bytes.size())
        cached.text = text;
    else
        cached.plainFrom = 0;
    append(cached);
}

void BlockDraft::add(const CachedLetter &letter, const Cause &cause)
{
    CachedLetter copy = letter;
    copy.cause = numberOf(cause);
    append(copy);
}

void BlockDraft::append(const CachedLetter &letter)
{
    const BlockEntry entry{qint64_le(letter.sequence),
                           qint64_le(letter.enqueuedMs),
                           quint32_le(quint32(letter.envelope.size())),
                           quint32_le(quint32(letter.text.size())),
                           quint32_le(quint32(letter.rest.size())),
                           quint16_le(letter.cause),
                           quint16_le(letter.plainFrom)};
    m_columns.entries.append(reinterpret_cast<const char *>(&entry), sizeof entry);
    m_columns.envelopes += letter.envelope;
    m_columns.texts += letter.text;
    m_columns.rests += letter.rest;
    m_last = letter.sequence;
    if (m_count++ == 0)
        m_first = m_last;
}

std::uint16_t BlockDraft::numberOf(const Cause &cause)
{
    const auto [known, isNew] = m_causes.try_emplace(cause, std::uint16_t(m_causes.size()));
    if (isNew)
        m_columns.causes +=
            Value::text(cause.reason).encoded() + Value::text(cause.pattern).encoded();
    return known->second;
}

// Masking costs more than all the rest. It treats all digits alike, so descriptions that differ
// only in digits have one pattern, unless a digit is left in it.
std::uint16_t BlockDraft::numberOfCauseOf(const Message &letter)
{
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    Cause unmasked{reasonOf(letter), descriptionOf(letter)};
    std::ranges::replace_if(unmasked.pattern, isDigit, '0');
    if (const auto known = m_unmasked.find(unmasked); known != m_unmasked.end())
        return known->second;
    const Cause cause = Cause::of(letter);
    const std::uint16_t number = numberOf(cause);
    constexpr std::size_t mostKeptBytes = 1000;
    if (unmasked.reason.size() + unmasked.pattern.size() <= mostKeptBytes
        && std::ranges::none_of(cause.pattern, isDigit))
        m_unmasked.emplace(std::move(unmasked), number);
    return number;
}

std::size_t BlockDraft::bytes() const
{
    return m_columns.entries.size() + m_columns.causes.size() + m_columns.envelopes.size()
           + m_columns.texts.size() + m_columns.rests.size();
}

std::int64_t BlockDraft::digest() const
{
    quint64 hash = 0;
    for (const std::string *column : {&m_columns.entries, &m_columns.causes, &m_columns.envelopes,
                                      &m_columns.texts, &m_columns.rests})
        hash = qFromLittleEndian<quint64>(Digest::of(*column, hash).bytes.data());
    return std::int64_t(hash);
}

} // namespace weir::deadletters
