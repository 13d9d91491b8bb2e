#include "tests/bench/relays.h"

#include "core/bus/dialect/address.h"
#include "core/bus/route.h"
#include "core/bus/servicebus/request_channel.h"
#include "core/engine/dedupe/key.h"
#include "core/engine/dedupe/stage/dedupe_pipeline.h"
#include "core/support/storage/database.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <proton/codec/decoder.hpp>

#include <deque>

namespace weir::testing {
namespace {

using engine::DedupePipeline;

class BareRelay
{
public:
    explicit BareRelay(bus::Route &route) : m_route(route), m_receiver(route.receiver()) {}

    double run(std::int64_t count)
    {
        m_receiver.prefetch(DedupePipeline::prefetch);
        must(m_route.connection().waitUntil([this] { return canStart(); }));
        const auto start = SteadyClock::now();
        while (m_done < count) {
            m_receiver.prefetch(DedupePipeline::prefetch);
            must(m_route.connection().waitUntil([this] { return canStart() || nextToAdvance(); }));
            while (Batch *batch = nextToAdvance())
                advance(*batch);
            if (canStart())
                m_batches.push_back(
                    {m_receiver.take(DedupePipeline::batchSize), {m_route.declare()}});
        }
        m_route.connection().flush();
        return toSeconds(SteadyClock::now() - start);
    }

private:
    enum Phase { Declaring, Sending, Committing };

    struct Batch
    {
        std::vector<bus::Received> inputs;
        std::vector<bus::Answer> answers;
        std::string transaction;
        Phase phase = Declaring;
    };

    bool canStart() const
    {
        return m_receiver.available() > 0 && m_batches.size() < DedupePipeline::batchesInFlight;
    }

    Batch *nextToAdvance()
    {
        const Batch *ahead = nullptr;
        for (Batch &batch : m_batches) {
            if ((!ahead || ahead->phase > batch.phase) && bus::allReady(batch.answers))
                return &batch;
            ahead = &batch;
        }
        return nullptr;
    }

    void advance(Batch &batch)
    {
        const std::vector<bus::Answer> answers = std::exchange(batch.answers, {});
        must(bus::firstFailure(answers));
        if (batch.phase == Committing) {
            for (const bus::Received &input : batch.inputs)
                m_receiver.forget(input.lock);
            m_done += std::ssize(batch.inputs);
            return m_batches.pop_front();
        }
        const bool sends = batch.phase == Declaring;
        if (sends)
            batch.transaction = *answers.front().result();
        for (const bus::Received &input : batch.inputs) {
            if (sends)
                batch.answers.push_back(m_route.sender().send(input.message, batch.transaction));
            if (sends == m_route.hasTransactions())
                batch.answers.push_back(
                    m_receiver.settle(input.lock, bus::settlement::complete(), batch.transaction));
        }
        if (!sends)
            batch.answers.push_back(m_route.commit(batch.transaction));
        batch.phase = sends ? Sending : Committing;
        m_route.connection().flush();
    }

    bus::Route &m_route;
    bus::Receiver &m_receiver;
    std::deque<Batch> m_batches;
    std::int64_t m_done = 0;
};

std::unique_ptr<storage::Database> openBodies(const std::string &path)
{
    constexpr storage::Format format{
        "bodies", 1, 1, "CREATE TABLE bodies (process, key, body, PRIMARY KEY (process, key))", 32};
    return must(storage::Database::open(path, format, storage::Database::Check::HeaderOnly));
}

void saveBody(storage::Database &database, const Message &message)
{
    const dedupe::Key key = dedupe::keyOf(message).value();
    database.run("REPLACE INTO bodies VALUES (?, ?, ?)", key.process, key.id, message.body().bytes);
}

std::int64_t lengthOfPage(const proton::value &reply)
{
    proton::codec::decoder decoder(reply);
    proton::codec::start map;
    std::string key;
    proton::codec::start messages;
    decoder >> map >> key >> messages;
    return std::int64_t(messages.size);
}

/// It knows that the sequence numbers run from 1 without a gap.
void peekPages(bus::Connection &connection, const std::string &address, std::int64_t count,
               std::size_t pagesAtOnce)
{
    constexpr std::int32_t page = dialect::limit::peekPage;
    const std::string node = dialect::managementAddress(address);
    must(connection.authorize(node));
    const auto channel = must(servicebus::RequestChannel::open(connection, node));
    std::deque<servicebus::RequestChannel::Reply> replies;
    std::int64_t seen = 0;
    for (std::int64_t next = 1; next <= count || !replies.empty(); replies.pop_front()) {
        for (; next <= count && replies.size() < pagesAtOnce; next += page) {
            const amqp::ControlMap arguments{{"from-sequence-number", next},
                                             {"message-count", page}};
            replies.push_back(
                channel->request(dialect::operation::peek, proton::message(arguments)));
        }
        connection.flush();
        must(connection.waitUntil([&replies] { return replies.front().ready(); }));
        seen += lengthOfPage(replies.front().result().value());
    }
    if (seen != count)
        giveUp(fmt::format("the peeks gave {} of {} messages", seen, count));
    connection.close();
}

void holdAndLetGo(bus::Connection &connection, const std::string &address, std::int64_t count)
{
    const auto receiver = must(bus::Receiver::open(connection, address));
    while (std::int64_t(receiver->parked()) < count) {
        receiver->prefetch(5000);
        must(connection.waitUntil([&receiver] { return receiver->available() > 0; }));
        for (const bus::Received &received : receiver->take(SIZE_MAX))
            receiver->park(received.lock);
    }
    connection.close();
}

} // namespace

std::string stageAndRelayProject(std::string_view stageSettings)
{
    return fmt::format("[queues.{}]\nmax_deliveries = 1000\n{}", relayInput,
                       stageProject(stageSettings));
}

double lookBarely(const workspace::Workspace &workspace, const std::string &address,
                  std::int64_t count, std::size_t pagesAtOnce)
{
    const auto start = SteadyClock::now();
    const auto connection = must(workspace.connect({}));
    if (connection->capabilities().safePeek)
        peekPages(*connection, address, count, pagesAtOnce);
    else
        holdAndLetGo(*connection, address, count);
    return toSeconds(SteadyClock::now() - start);
}

double sendBarely(const workspace::Workspace &workspace, const std::string &entity,
                  std::int64_t count, const std::function<const Message &(std::int64_t)> &messageAt)
{
    constexpr std::size_t mostUnanswered = 10'000;
    constexpr std::size_t bytesPerWrite = 128 << 10;
    const auto start = SteadyClock::now();
    const auto connection = must(workspace.connect({}));
    const auto sender = must(bus::Sender::open(*connection, entity));
    std::deque<bus::Answer> answers;
    std::int64_t sent = 0;
    const auto canSend = [&] {
        return sent < count && answers.size() < mostUnanswered && sender->hasCredit();
    };
    const auto hasAnswer = [&answers] { return !answers.empty() && answers.front().ready(); };
    while (sent < count || !answers.empty()) {
        must(connection->waitUntil([&] { return canSend() || hasAnswer(); }));
        for (; hasAnswer(); answers.pop_front())
            must(answers.front().result());
        for (std::size_t bytes = 0; canSend() && bytes < bytesPerWrite; ++sent) {
            const Message &message = messageAt(sent);
            bytes += message.size();
            answers.push_back(sender->send(message));
        }
        connection->flush();
    }
    connection->close();
    return toSeconds(SteadyClock::now() - start);
}

double relayBarely(const workspace::Workspace &workspace, const std::string &from,
                   const std::string &to, std::int64_t count)
{
    const auto route = must(bus::Route::open(must(workspace.connect({})), {from, to}));
    const double seconds = BareRelay(*route).run(count);
    route->close();
    return seconds;
}

double relayAsUsual(const workspace::Workspace &workspace, std::int64_t count,
                    const std::string &statePath)
{
    const auto database = openBodies(statePath);
    const auto route =
        must(bus::Route::open(must(workspace.connect({})), {relayInput, "out", false}));
    bus::Connection &connection = route->connection();
    bus::Receiver &receiver = route->receiver();
    const auto start = SteadyClock::now();
    for (std::int64_t done = 0; done < count; ++done) {
        receiver.fetch(1);
        must(connection.waitUntil([&receiver] { return receiver.available() > 0; }));
        bus::Received input = std::move(receiver.take(1).front());
        const dedupe::Key key = dedupe::keyOf(input.message).value();
        const bool isSame =
            database->integer("SELECT body = ? FROM bodies WHERE process = ? AND key = ?",
                              input.message.body().bytes, key.process, key.id)
            != 0;
        if (!isSame)
            must(database->write([&] { saveBody(*database, input.message); }));
        input.message.setProperty("IsDuplicate", Value::text(isSame ? "TRUE" : "FALSE"));
        must(connection.await(route->sender().send(input.message)));
        must(connection.await(receiver.settle(input.lock, bus::settlement::complete())));
    }
    const double seconds = toSeconds(SteadyClock::now() - start);
    route->close();
    return seconds;
}

void rememberAsUsual(const std::vector<Message> &messages, const std::string &statePath)
{
    const auto database = openBodies(statePath);
    must(database->write([&] {
        for (const Message &message : messages)
            saveBody(*database, message);
    }));
}

} // namespace weir::testing
