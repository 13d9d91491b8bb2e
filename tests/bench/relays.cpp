#include "tests/bench/relays.h"

#include "core/bus/route.h"
#include "core/engine/dedupe/key.h"
#include "core/engine/dedupe/stage/dedupe_pipeline.h"
#include "core/support/storage/database.h"
#include "tests/support/testing.h"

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

} // namespace

double relayBarely(const workspace::Workspace &workspace, std::int64_t count)
{
    const auto route = must(bus::Route::open(must(workspace.connect({})), {relayInput, "out"}));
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
