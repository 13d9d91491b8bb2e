#pragma once

#include "core/bus/servicebus/request_channel.h"

#include <deque>
#include <span>

namespace weir::servicebus {

/// The peeks that a long browse of one partition has sent before it needs their answers.
///
/// The next page can always be asked for. Where later ones begin is known only if the numbers have
/// no gaps; a guess would peek messages twice. It stays within a tenth of what has been seen, which
/// is all that a browse wastes if it ends early.
class ReadAhead
{
public:
    /// Where the numbers from `next` on end if they have no gaps, and otherwise 0.
    using GaplessEnd = std::function<Result<std::int64_t>(std::int64_t next, std::int64_t seen)>;

    ReadAhead(bus::Connection &connection, RequestChannel &channel, GaplessEnd gaplessEnd);
    ReadAhead(const ReadAhead &) = delete;
    ReadAhead &operator=(const ReadAhead &) = delete;
    ~ReadAhead() { abandon(); }

    /// Asks for what follows this page, whose last number is one below `next`.
    Result<> follow(std::span<const Message> page, std::int64_t next);
    /// The peek from this number, if it was sent. The caller pays for it.
    std::optional<RequestChannel::Reply> take(std::int64_t fromSequence);
    /// How many a peek from here may ask for without meeting one that was sent.
    int room(std::int64_t fromSequence, int most) const;

private:
    struct Peek
    {
        std::int64_t from;
        std::int32_t count;
        RequestChannel::Reply reply;
    };

    void send(std::int64_t fromSequence, std::int64_t count);
    void abandon();

    bus::Connection &m_connection;
    RequestChannel &m_channel;
    GaplessEnd m_gaplessEnd; ///< Empty once it has been asked.
    std::deque<Peek> m_sent;
    std::int64_t m_seen = 0;
    std::int64_t m_next = 0;
    int m_gaplessPages = 0; ///< In a row.
    std::int64_t m_end = 0;
    std::int64_t m_longestPage = 1;
    std::size_t m_mostPageBytes = 1;
};

amqp::ControlMap peekArguments(std::int64_t fromSequence, std::int32_t count);

} // namespace weir::servicebus
