#include "core/engine/dedupe_pipeline.h"

#include "core/dedupe/output.h"
#include "core/dialect/names.h"
#include "core/dialect/partition.h"

#include <algorithm>

namespace weir::engine {
namespace {

using bus::Answer;
using dedupe::Case;
using dedupe::Verdict;

constexpr Milliseconds idleTime(50);

} // namespace

bool DedupePipeline::Batch::hasEndedPhase() const
{
    return bus::allReady(answers) && stored.ready();
}

Result<> DedupePipeline::run()
{
    Result<> outcome = work();
    m_errands.waitForAll();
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
        if (!m_parts.context.shouldYield()) {
            m_receiver.prefetch(prefetch);
            m_receiver.fetchSessions(batchesInFlight / 2, 2 * batchSize);
        }

        if (canStart() && m_next.cases.empty()) {
            WEIR_TRY(gather());
        } else if (canStart()) {
            start();
        } else if (awaitsAnswers) {
            WEIR_TRY(connection.waitUntil(hasWork));
        } else {
            WEIR_ASSIGN(const bool woken, connection.waitFor(hasWork, idleTime));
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
    return std::ranges::none_of(
        m_next.keyHashes, [this](std::size_t hash) { return m_keyHashesInFlight.contains(hash); });
}

bool DedupePipeline::canAdvance()
{
    return (!m_setAside.empty() && m_setAside.front().answer.ready()) || nextToAdvance();
}

DedupePipeline::Batch *DedupePipeline::nextToAdvance()
{
    const Batch *ahead = nullptr;
    for (Batch &batch : m_inFlight) {
        if ((!ahead || ahead->phase > batch.phase) && batch.hasEndedPhase())
            return &batch;
        ahead = &batch;
    }
    return nullptr;
}

// A batch is whatever has arrived, so a lone message never waits for company.
Result<> DedupePipeline::gather()
{
    m_parts.context.noteReceipt();
    for (bus::Received &input : m_receiver.takeAlike(batchSize)) {
        Case entry{.position = input.position(), .mayBeStale = !input.arrival};
        auto key = admit(input.message);
        if (!key) {
            setAside(std::move(entry), input.lock, key.error());
            continue;
        }
        entry.key = std::move(*key);
        if (m_receiver.usesSessions())
            entry.session = dialect::sessionOf(input.message);
        m_next.keyHashes.push_back(dedupe::KeyHash()(entry.key));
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

// Outside the transaction: some brokers ignore a rejection inside one.
void DedupePipeline::setAside(Case entry, bus::Lock lock, const dedupe::Rejection &rejection)
{
    entry.verdict = Verdict::DeadLettered;
    const auto outcome = bus::settlement::deadLetter(rejection.reason, rejection.description);
    m_setAside.push_back({std::move(entry), m_receiver.settle(lock, outcome)});
}

void DedupePipeline::setAsideContested(Batch &batch)
{
    for (auto i = std::ssize(batch.cases) - 1; i >= 0; --i) {
        const auto entry = batch.cases.begin() + i;
        if (entry->verdict != Verdict::DeadLettered)
            continue;
        setAside(std::move(*entry), batch.inputs[i].lock,
                 {"KeyInTwoSessions",
                  "Its key has a change under way in another message session, so two engines could "
                  "judge it at once. Give all messages of a key the same session, and replay this "
                  "one."});
        batch.cases.erase(entry);
        batch.inputs.erase(batch.inputs.begin() + i);
    }
}

void DedupePipeline::start()
{
    Batch &batch = m_inFlight.emplace_back(std::exchange(m_next, {}));
    m_keyHashesInFlight.insert(batch.keyHashes.begin(), batch.keyHashes.end());
    batch.transaction = m_parts.route.declare();
    batch.answers = {batch.transaction};
    batch.stored = m_errands.judge(batch.inputs, batch.cases);
}

Result<> DedupePipeline::advance()
{
    for (; !m_setAside.empty() && m_setAside.front().answer.ready(); m_setAside.pop_front()) {
        const SetAside &first = m_setAside.front();
        WEIR_TRY(first.answer.result());
        m_parts.ledger.record({&first.entry, 1});
    }
    while (Batch *batch = nextToAdvance()) {
        WEIR_TRY(batch->stored.result());
        WEIR_TRY(bus::firstFailure(batch->answers));
        switch (batch->phase) {
        case Batch::Phase::Judging:
            WEIR_TRY(send(*batch));
            break;
        case Batch::Phase::Sending:
            WEIR_TRY(commit(*batch));
            break;
        case Batch::Phase::Committing:
            WEIR_TRY(confirm(*batch));
            break;
        case Batch::Phase::Confirming:
            WEIR_TRY(finish());
            break;
        }
    }
    return {};
}

Result<> DedupePipeline::send(Batch &batch)
{
    WEIR_TRY(m_parts.context.reached(Step::Stored));
    setAsideContested(batch);
    bus::Route &route = m_parts.route;
    const std::string &transaction = *batch.transaction.result();
    const bool tagsDuplicates =
        m_parts.settings.duplicates == project::DedupeSettings::Duplicates::Tag;
    batch.phase = Batch::Phase::Sending;
    batch.answers.clear();
    const auto partition = route.hasTransactions() && !batch.inputs.empty()
                               ? dialect::Partition::of(batch.inputs.front().message)
                               : std::nullopt;
    for (std::size_t i = 0; i < batch.inputs.size(); ++i) {
        auto &[lock, message, arrival] = batch.inputs[i];
        const Case &entry = batch.cases[i];
        if (tagsDuplicates || goesOutAsChanged(entry.verdict)) {
            Message output =
                dedupe::outputFor(std::move(message), m_parts.settings.name, entry.verdict,
                                  arrival ? arrival->identity : entry.position);
            if (partition)
                partition->sendThrough(output);
            batch.answers.push_back(route.sender().send(output, transaction));
        }
        if (route.hasTransactions())
            batch.answers.push_back(
                m_receiver.settle(lock, bus::settlement::complete(), transaction));
    }
    route.connection().flush();
    return m_parts.context.reached(Step::Sent);
}

Result<> DedupePipeline::commit(Batch &batch)
{
    WEIR_TRY(m_parts.context.reached(Step::Acknowledged));
    batch.phase = Batch::Phase::Committing;
    batch.answers.clear();
    if (m_parts.route.hasTransactions()) {
        batch.answers.assign(batch.inputs.size(),
                             m_parts.route.commit(*batch.transaction.result()));
    } else {
        for (const bus::Received &input : batch.inputs)
            batch.answers.push_back(m_receiver.settle(input.lock, bus::settlement::complete()));
    }
    m_parts.route.connection().flush();
    return m_parts.context.reached(Step::CommitSent);
}

Result<> DedupePipeline::confirm(Batch &batch)
{
    WEIR_TRY(m_parts.context.reached(Step::Committed));
    batch.phase = Batch::Phase::Confirming;
    batch.stored = m_errands.confirm(batch.cases);
    return {};
}

// Only now may their sessions go to another engine, which would take unconfirmed keys for changed.
Result<> DedupePipeline::finish()
{
    for (const bus::Received &input : m_inFlight.front().inputs)
        m_receiver.forget(input.lock);
    for (const std::size_t hash : m_inFlight.front().keyHashes)
        m_keyHashesInFlight.erase(hash);
    m_parts.ledger.record(m_inFlight.front().cases);
    m_inFlight.pop_front();
    return m_parts.context.reached(Step::Confirmed);
}

// After a failure the state stays as it is. Only the counts need to know what went through.
void DedupePipeline::accountForLeftovers()
{
    for (const auto &[entry, answer] : m_setAside)
        account(entry, answer);
    for (const Batch &batch : m_inFlight) {
        for (std::size_t i = 0; batch.phase == Batch::Phase::Confirming && i < batch.inputs.size();
             ++i)
            m_receiver.forget(batch.inputs[i].lock);
        for (std::size_t i = 0; batch.phase >= Batch::Phase::Committing && i < batch.cases.size();
             ++i)
            account(batch.cases[i], batch.answers[i]);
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
