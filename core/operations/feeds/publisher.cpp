#include "core/operations/feeds/publisher.h"

namespace weir::feeds {
namespace {

constexpr std::size_t windowMessages = 1000;
constexpr std::size_t windowBytes = 8 << 20;
constexpr std::size_t messagesPerWrite = 100;

} // namespace

Publisher::Publisher(const workspace::Workspace &workspace, std::string entity,
                     std::stop_token stop)
    : m_workspace(workspace), m_entity(std::move(entity)), m_stop(std::move(stop))
{}

Result<> Publisher::publish(Message message)
{
    if (!m_sender || !m_sender->hasCredit() || !m_connection->maySpend()
        || m_outstandingBytes > windowBytes || m_outstanding.size() % messagesPerWrite == 0)
        WEIR_TRY(waitForRoom(windowMessages - messagesPerWrite));
    m_outstandingBytes += message.size();
    const bus::Answer answer = m_sender->send(message);
    m_outstanding.push_back({std::move(message), answer});
    return {};
}

Result<> Publisher::waitForRoom(std::size_t mostMessages)
{
    for (;;) {
        const Result<> outcome = tryWaitForRoom(mostMessages);
        if (outcome)
            return {};
        m_sender.reset();
        if (m_connection) // So that nothing sent on it lands after what is sent again.
            std::exchange(m_connection, nullptr)->close();
        WEIR_TRY(m_backoff.waitAfter(outcome.error(), m_stop));
    }
}

Result<> Publisher::tryWaitForRoom(std::size_t mostMessages)
{
    if (!m_sender)
        WEIR_TRY(connect());
    if (mostMessages > 0)
        WEIR_TRY(m_connection->awaitBudget());
    Result<> answers;
    WEIR_TRY(m_connection->waitUntil([&] {
        answers = collectAnswers();
        return !answers
               || (m_outstanding.size() <= mostMessages && m_outstandingBytes <= windowBytes
                   && (mostMessages == 0 || m_sender->hasCredit()));
    }));
    return answers;
}

Result<> Publisher::collectAnswers()
{
    for (; !m_outstanding.empty() && m_outstanding.front().answer.ready();
         m_outstanding.pop_front()) {
        WEIR_TRY(m_outstanding.front().answer.result());
        m_outstandingBytes -= m_outstanding.front().message.size();
        ++m_accepted;
        m_backoff = Backoff(std::chrono::minutes(1));
    }
    return m_sender->health();
}

Result<> Publisher::connect()
{
    WEIR_TRY(m_workspace.checkWritable());
    WEIR_ASSIGN(m_connection, m_workspace.connect(m_stop));
    WEIR_ASSIGN(m_sender, bus::Sender::open(*m_connection, m_entity));
    if (m_workspace.settingsOf(m_entity, m_stop).isPartitioned)
        m_sender->givePartitionKeys();
    for (Outstanding &outstanding : m_outstanding) {
        WEIR_TRY(m_connection->awaitBudget());
        outstanding.answer = m_sender->send(outstanding.message);
    }
    m_resent += std::ssize(m_outstanding);
    return {};
}

} // namespace weir::feeds
