#pragma once

#include "core/bus/sender.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"

#include <deque>

namespace weir::feeds {

/// Sends messages to one entity, in order and many at a time. Owned by one worker thread.
///
/// After a lost connection it sends again from the first message that has no answer. A message
/// may so arrive twice, under the same id, but none is missed and the last one arrives last.
class Publisher
{
public:
    Publisher(const workspace::Workspace &workspace, std::string entity, std::stop_token stop);

    Result<> publish(Message message);
    /// Waits until the bus has accepted everything so far.
    Result<> flush() { return waitForRoom(0); }

    std::int64_t accepted() const { return m_accepted; }
    std::int64_t resent() const { return m_resent; }

private:
    struct Outstanding
    {
        Message message;
        bus::Answer answer;
    };

    Result<> waitForRoom(std::size_t mostMessages);
    Result<> tryWaitForRoom(std::size_t mostMessages);
    Result<> collectAnswers();
    Result<> connect();

    const workspace::Workspace &m_workspace;
    std::string m_entity;
    std::stop_token m_stop;
    Backoff m_backoff{firstConnectTimeout};
    std::unique_ptr<bus::Connection> m_connection;
    std::unique_ptr<bus::Sender> m_sender;
    std::deque<Outstanding> m_outstanding;
    std::size_t m_outstandingBytes = 0;
    std::int64_t m_accepted = 0;
    std::int64_t m_resent = 0;
};

} // namespace weir::feeds
