#include "core/bus/servicebus/peeked_log.h"

#include "core/bus/dialect/names.h"
#include "core/bus/management.h"
#include "core/bus/receiver.h"

namespace weir::servicebus {
namespace {

dialect::Position placeInLog(const Message &message)
{
    return dialect::positionOf(message).value_or(dialect::Position());
}

class PeekedLog : public bus::LogReader
{
public:
    explicit PeekedLog(std::unique_ptr<bus::Management> management)
        : m_management(std::move(management))
    {}

    // Each peeked message costs a credit, so it doubles its step past old ones, and then halves it.
    Result<> seek(Timestamp from)
    {
        bool hasOvershot = false;
        for (std::int64_t step = 1; step > 0; step = hasOvershot ? step / 2 : step * 2) {
            WEIR_ASSIGN(const std::vector<Message> page, m_management->peek(m_next + step - 1, 1));
            if (page.empty() || placeInLog(page.front()).enqueuedMs >= toUnixMs(from))
                hasOvershot = true;
            else
                m_next = placeInLog(page.front()).sequence + 1;
        }
        return {};
    }

    // Asking on until a page is empty would cost a credit each time, so only a large one goes on.
    Result<std::vector<Message>> read() override
    {
        constexpr std::size_t largePage = 32 << 10;
        std::vector<Message> all;
        for (std::size_t bytes = 0; bytes < mostBytesAtOnce;) {
            WEIR_ASSIGN(std::vector<Message> page,
                        m_management->peek(m_next, dialect::limit::peekPage));
            const std::size_t before = bytes;
            for (Message &message : page) {
                m_next = std::max(m_next, placeInLog(message).sequence + 1);
                bytes += message.size();
                all.push_back(std::move(message));
            }
            if (page.empty() || (m_hasCaughtUp && bytes - before < largePage)) {
                m_hasCaughtUp = true;
                break;
            }
        }
        return all;
    }

private:
    std::unique_ptr<bus::Management> m_management;
    std::int64_t m_next = 0;
    bool m_hasCaughtUp = false;
};

} // namespace

Result<std::unique_ptr<bus::LogReader>> openPeekedLog(bus::Connection &connection,
                                                      const dialect::TeamLog &log, Timestamp from)
{
    WEIR_ASSIGN(auto management, connection.openManagement(log.path));
    auto reader = std::make_unique<PeekedLog>(std::move(management));
    WEIR_TRY(reader->seek(from));
    return reader;
}

// Twice its time, so that a clock that is a little fast takes nothing from others.
Result<> trimPeekedLog(bus::Connection &connection, const dialect::TeamLog &log)
{
    const std::int64_t oldest = toUnixMs(now() - 2 * log.retention);
    WEIR_ASSIGN(const auto management, connection.openManagement(log.path));
    WEIR_ASSIGN(const std::vector<Message> head, management->peek(0, 1));
    if (head.empty() || placeInLog(head.front()).enqueuedMs >= oldest)
        return {};
    WEIR_ASSIGN(const auto receiver, bus::Receiver::open(connection, log.path));
    std::vector<bus::Answer> answers;
    for (bool hasMore = true; hasMore && !connection.options().stop.stop_requested();) {
        WEIR_ASSIGN(hasMore, receiver->fetchAtHand(answers.size() / 8 + 1));
        for (const bus::Received &received : receiver->take(SIZE_MAX)) {
            if (received.position().enqueuedMs < oldest)
                answers.push_back(receiver->settle(received.lock, bus::settlement::complete()));
            else
                hasMore = false;
        }
    }
    return receiver->releaseAll();
}

} // namespace weir::servicebus
