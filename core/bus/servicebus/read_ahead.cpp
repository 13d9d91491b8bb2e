#include "core/bus/servicebus/read_ahead.h"

#include "core/bus/dialect/names.h"

#include <algorithm>

namespace weir::servicebus {

amqp::ControlMap peekArguments(std::int64_t fromSequence, std::int32_t count)
{
    return {{"from-sequence-number", fromSequence}, {"message-count", count}};
}

ReadAhead::ReadAhead(bus::Connection &connection, RequestChannel &channel, GaplessEnd gaplessEnd)
    : m_connection(connection), m_channel(channel), m_gaplessEnd(std::move(gaplessEnd))
{}

Result<> ReadAhead::follow(std::span<const Message> page, std::int64_t next)
{
    constexpr std::size_t mostPages = 16;
    constexpr std::size_t mostBytes = 8 << 20;
    constexpr std::int64_t fullPage = dialect::limit::peekPage;
    constexpr int promisingPages = 10;
    m_gaplessPages =
        next - std::exchange(m_next, next) == std::ssize(page) ? m_gaplessPages + 1 : 0;
    m_seen += std::ssize(page);
    std::size_t bytes = 0;
    for (const Message &message : page)
        bytes += message.size();
    m_mostPageBytes = std::max(m_mostPageBytes, bytes);
    m_longestPage = std::max<std::int64_t>(m_longestPage, std::ssize(page));

    const std::size_t pages = std::min({std::size_t(m_seen / 10 / fullPage), mostPages,
                                        std::max<std::size_t>(mostBytes / m_mostPageBytes, 1)});
    // A budget leaves time enough to ask for each page in turn.
    if (pages == 0 || m_connection.budget().rate() > 0 || !m_connection.maySpend())
        return {};
    if (pages > 1 && m_gaplessEnd && m_gaplessPages >= promisingPages) {
        WEIR_ASSIGN(m_end, std::exchange(m_gaplessEnd, nullptr)(next, m_seen));
    }
    if (m_sent.empty())
        send(next, next < m_end ? m_longestPage : fullPage);
    while (m_sent.size() < pages && m_sent.back().from < m_end - m_sent.back().count)
        send(m_sent.back().from + m_sent.back().count, m_longestPage);
    m_connection.flush();
    return {};
}

void ReadAhead::send(std::int64_t fromSequence, std::int64_t count)
{
    const proton::message request(peekArguments(fromSequence, std::int32_t(count)));
    m_sent.push_back(
        {fromSequence, std::int32_t(count), m_channel.request(dialect::operation::peek, request)});
}

std::optional<RequestChannel::Reply> ReadAhead::take(std::int64_t fromSequence)
{
    if (!m_sent.empty() && m_sent.front().from < fromSequence) // Somebody has made a gap.
        abandon();
    if (m_sent.empty() || m_sent.front().from > fromSequence)
        return std::nullopt;
    const RequestChannel::Reply reply = m_sent.front().reply;
    m_sent.pop_front();
    return reply;
}

int ReadAhead::room(std::int64_t fromSequence, int most) const
{
    return m_sent.empty() ? most
                          : int(std::min<std::int64_t>(m_sent.front().from - fromSequence, most));
}

void ReadAhead::abandon()
{
    for (const Peek &peek : m_sent)
        m_connection.spend(peek.count);
    m_sent.clear();
    m_end = 0;
}

} // namespace weir::servicebus
