#include "core/engine/dedupe_pipeline.h"

#include "core/dedupe/output.h"
#include "core/dialect/names.h"

#include <algorithm>

namespace weir::engine {
namespace {

using bus::Answer;
using dedupe::Case;
using dedupe::Verdict;

constexpr std::size_t batchSize = dialect::limit::messagesPerTransaction;
constexpr std::size_t batchesInFlight = 3;
constexpr std::size_t prefetch = (batchesInFlight + 2) * batchSize;
constexpr Milliseconds quietTime(50);

bool allAnswered(const std::vector<Answer> &answers)
{
    return std::all_of(answers.rbegin(), answers.rend(), std::mem_fn(&Answer::ready));
}

Result<> allSucceeded(const std::vector<Answer> &answers)
{
    for (const Answer &answer : answers)
        WEIR_TRY(answer.result());
    return {};
}

} // namespace

Result<> DedupePipeline::run()
{
    Result<> outcome = work();
    accountForLeftovers();
    return outcome;
}

Result<> DedupePipeline::work()
{
    bus::Connection &connection = m_parts.route.connection();
    const auto hasWork = [this] { return canAdvance() || canStart() || !m_parts.route.health(); };
    for (;;) {
        WEIR_TRY(advance());
        WEIR_TRY(m_parts.route.health());
        const bool awaitsAnswers = !m_inFlight.empty() || !m_setAside.empty();
        if (m_parts.context.shouldYield() && !awaitsAnswers)
            return {};
        if (!m_parts.context.shouldYield())
            m_receiver.prefetch(prefetch);

        if (canStart()) {
            WEIR_TRY(m_next.cases.empty() ? gather() : start());
        } else if (awaitsAnswers) {
            WEIR_TRY(connection.waitUntil(hasWork));
        } else {
            WEIR_ASSIGN(const bool woken, connection.waitFor(hasWork, quietTime));
            if (!woken)
                WEIR_TRY(m_parts.context.lookForIdle(m_receiver));
        }
    }
}

bool DedupePipeline::canStart() const
{
    if (m_parts.context.shouldYield() || m_inFlight.size() >= batchesInFlight)
        return false;
    if (m_next.cases.empty())
        return m_receiver.available() > 0;
    return std::ranges::none_of(m_inFlight, [this](const Batch &earlier) {
        return std::ranges::any_of(
            m_next.keys, [&](const dedupe::Key &key) { return earlier.keys.contains(key); });
    });
}

bool DedupePipeline::canAdvance() const
{
    if (!m_setAside.empty() && m_setAside.front().answer.ready())
        return true;
    if (!m_inFlight.empty() && !m_inFlight.front().commit.empty()
        && allAnswered(m_inFlight.front().commit))
        return true;
    const auto open =
        std::ranges::find_if(m_inFlight, [](const Batch &batch) { return batch.commit.empty(); });
    return open != m_inFlight.end() && allAnswered(open->beforeCommit);
}

// A batch is whatever has arrived, so a lone message never waits for company.
Result<> DedupePipeline::gather()
{
    m_parts.context.noteReceipt();
    for (bus::Received &input : m_receiver.take(batchSize)) {
        Case entry{.position = dialect::positionOf(input.message).value_or(dialect::Position())};
        auto key = admit(input.message);
        if (!key) {
            // Outside the transaction: some brokers ignore a rejection inside one.
            entry.verdict = Verdict::DeadLettered;
            const auto outcome =
                bus::settlement::deadLetter(key.error().reason, key.error().description);
            m_setAside.push_back({std::move(entry), m_receiver.settle(input.lock, outcome)});
            continue;
        }
        Message::Body body = input.message.body();
        entry.key = std::move(*key);
        entry.content = m_parts.comparison.digestOf(body, m_parts.store.seed());
        entry.body = std::move(body.bytes);
        m_next.keys.insert(entry.key);
        m_next.cases.push_back(std::move(entry));
        m_next.inputs.push_back(std::move(input));
    }
    return m_parts.context.reached(Step::Received);
}

tl::expected<dedupe::Key, dedupe::Rejection> DedupePipeline::admit(const Message &input) const
{
    const bus::Sender &sender = m_parts.route.sender();
    if (input.size() + dedupe::forwardingOverhead
        > std::min(sender.maxMessageBytes(), dialect::limit::propertyBytes)) {
        const Result<> size =
            sender.fits(dedupe::outputFor(input, m_parts.settings.name, Verdict::New));
        if (!size)
            return tl::unexpected(dedupe::Rejection{"TooLargeToForward", size.error().message});
    }
    return dedupe::keyOf(input);
}

Result<> DedupePipeline::start()
{
    bus::Route &route = m_parts.route;
    Batch batch = std::exchange(m_next, {});
    const Answer declared = m_declaredAhead ? *m_declaredAhead : route.declare();
    // Only while input waits, so that an unused transaction cannot run out of time.
    m_declaredAhead = m_receiver.available() > 0 ? std::optional(route.declare()) : std::nullopt;
    route.connection().flush();
    WEIR_TRY(m_parts.store.judge(batch.cases));
    WEIR_TRY(m_parts.context.reached(Step::Stored));
    WEIR_ASSIGN(batch.transaction, route.connection().await(declared));
    WEIR_TRY(advance());

    const bool tagsDuplicates =
        m_parts.settings.duplicates == project::DedupeSettings::Duplicates::Tag;
    for (std::size_t i = 0; i < batch.inputs.size(); ++i) {
        auto &[lock, message] = batch.inputs[i];
        const Verdict verdict = batch.cases[i].verdict;
        if (tagsDuplicates || goesOutAsChanged(verdict))
            batch.beforeCommit.push_back(route.sender().send(
                dedupe::outputFor(std::move(message), m_parts.settings.name, verdict),
                batch.transaction));
        if (route.hasTransactions())
            batch.beforeCommit.push_back(
                m_receiver.settle(lock, bus::settlement::complete(), batch.transaction));
    }
    m_inFlight.push_back(std::move(batch));
    route.connection().flush();
    return m_parts.context.reached(Step::Sent);
}

// Batches commit in the order in which they began.
Result<> DedupePipeline::advance()
{
    for (; !m_setAside.empty() && m_setAside.front().answer.ready(); m_setAside.pop_front()) {
        const SetAside &first = m_setAside.front();
        WEIR_TRY(first.answer.result());
        m_parts.ledger.record({&first.entry, 1});
    }
    for (Batch &batch : m_inFlight) {
        if (!batch.commit.empty())
            continue;
        if (!allAnswered(batch.beforeCommit))
            break;
        WEIR_TRY(commit(batch));
    }
    while (!m_inFlight.empty() && !m_inFlight.front().commit.empty()
           && allAnswered(m_inFlight.front().commit))
        WEIR_TRY(finish(m_inFlight.front()));
    return {};
}

Result<> DedupePipeline::commit(Batch &batch)
{
    WEIR_TRY(allSucceeded(batch.beforeCommit));
    WEIR_TRY(m_parts.context.reached(Step::Acknowledged));
    if (m_parts.route.hasTransactions()) {
        batch.commit.assign(batch.inputs.size(), m_parts.route.commit(batch.transaction));
    } else {
        for (const bus::Received &input : batch.inputs)
            batch.commit.push_back(m_receiver.settle(input.lock, bus::settlement::complete()));
    }
    m_parts.route.connection().flush();
    return m_parts.context.reached(Step::CommitSent);
}

Result<> DedupePipeline::finish(Batch &batch)
{
    WEIR_TRY(allSucceeded(batch.commit));
    WEIR_TRY(m_parts.context.reached(Step::Committed));
    WEIR_TRY(m_parts.store.confirm(batch.cases));
    for (const bus::Received &input : batch.inputs)
        m_receiver.forget(input.lock);
    m_parts.ledger.record(batch.cases);
    m_inFlight.pop_front();
    return m_parts.context.reached(Step::Confirmed);
}

// After a failure the state stays as it is. Only the counts need to know what went through.
void DedupePipeline::accountForLeftovers()
{
    for (const SetAside &setAside : m_setAside)
        account(setAside.entry, setAside.answer);
    for (const Batch &batch : m_inFlight) {
        for (std::size_t i = 0; i < batch.commit.size(); ++i)
            account(batch.cases[i], batch.commit[i]);
    }
}

void DedupePipeline::account(const Case &entry, const Answer &answer)
{
    if (!answer.ready() || (!answer.result() && !m_parts.route.health()))
        m_parts.ledger.doubt(entry);
    else if (answer.result())
        m_parts.ledger.record({&entry, 1});
}

} // namespace weir::engine
