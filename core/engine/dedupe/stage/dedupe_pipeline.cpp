#include "core/engine/dedupe/stage/dedupe_pipeline.h"

#include "core/bus/dialect/names.h"
#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/output.h"
#include "core/engine/dedupe/stamp.h"

#include <algorithm>

namespace weir::engine {
namespace {

using bus::Answer;
using dedupe::Case;
using dedupe::Verdict;

constexpr Milliseconds idleTime(50);
constexpr Milliseconds resendInterval(1000);

} // namespace

bool DedupePipeline::Batch::hasEndedPhase() const
{
    return bus::allReady(answers) && stored.ready()
           && (!resendAt || SteadyClock::now() >= *resendAt);
}

void DedupePipeline::Batch::reject(std::size_t index, dedupe::Rejection rejection)
{
    const auto offset = std::ptrdiff_t(index);
    asides.push_back({inputs[index].lock, std::move(cases[index]), std::move(rejection)});
    cases.erase(cases.begin() + offset);
    inputs.erase(inputs.begin() + offset);
    firstUnsent -= index < firstUnsent ? 1 : 0;
}

Result<> DedupePipeline::run()
{
    Result<> outcome = work();
    m_parts.executor.waitForAll();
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
        WEIR_TRY(m_parts.context.watchOutputs());
        WEIR_TRY(m_parts.custody.keep(false));
        if (!m_parts.context.shouldYield()) {
            m_receiver.prefetch(prefetch);
            m_receiver.fetchSessions(batchesInFlight / 2, 2 * batchSize);
        } else if (takesMessages()) {
            m_receiver.stopFetching();
        }
        if (isFinished())
            return m_parts.custody.keep(true);

        if (canStart()) {
            WEIR_TRY(m_next.isEmpty() ? gather() : start());
        } else if (!m_inFlight.empty() || !m_setAside.empty()) {
            WEIR_TRY(connection.waitUntil(hasWork));
        } else {
            WEIR_ASSIGN(const bool woken, connection.waitFor(hasWork, idleTime));
            if (!woken && !m_parts.context.shouldYield())
                WEIR_TRY(m_parts.context.lookForIdle(m_receiver));
        }
    }
}

// Where giving a message back uses up a delivery, all that was fetched is finished first.
bool DedupePipeline::takesMessages() const
{
    return !m_parts.context.shouldYield() || !m_parts.route.connection().capabilities().locks;
}

bool DedupePipeline::isFinished() const
{
    return m_parts.context.shouldYield() && m_inFlight.empty() && m_setAside.empty()
           && (!takesMessages()
               || (!m_receiver.isFetching() && m_receiver.available() == 0 && m_next.isEmpty()));
}

bool DedupePipeline::canStart() const
{
    if (!takesMessages() || m_inFlight.size() >= batchesInFlight)
        return false;
    if (m_next.isEmpty())
        return m_receiver.available() > 0;
    if (m_parts.custody.hasDoubt())
        return m_inFlight.empty();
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
    std::vector<bus::Received> inputs = m_receiver.takeAlike(batchSize);
    WEIR_TRY(m_parts.custody.review(inputs));
    if (inputs.empty())
        return {};
    m_parts.context.noteReceipt();
    for (bus::Received &input : inputs) {
        Case entry{.position = input.position(), .mayBeStale = !input.arrival};
        auto key = admit(input.message);
        if (!key) {
            const auto withdrawn = dedupe::withdrawnKeysIn(input.message);
            if (withdrawn)
                std::ranges::copy(*withdrawn, std::back_inserter(m_next.withdrawn));
            m_next.asides.push_back({input.lock, std::move(entry),
                                     withdrawn ? std::nullopt : std::optional(key.error())});
            continue;
        }
        entry.key = std::move(*key);
        if (m_receiver.usesSessions())
            entry.session = dialect::sessionOf(input.message);
        if (input.arrival && input.arrival->identity != entry.position) {
            entry.turn = dedupe::Turn::firstOf(input.message.field(Message::Field::MessageId));
            entry.isRedelivered = input.attempt() > 1;
        }
        m_next.keyHashes.push_back(dedupe::KeyHash()(entry.key));
        m_next.cases.push_back(std::move(entry));
        m_next.inputs.push_back(std::move(input));
    }
    for (const dedupe::Key &key : m_next.withdrawn)
        m_next.keyHashes.push_back(dedupe::KeyHash()(key));
    return m_parts.context.reached(Step::Received);
}

tl::expected<dedupe::Key, dedupe::Rejection> DedupePipeline::admit(const Message &input) const
{
    const bus::Sender &sender = m_parts.route.sender();
    if (input.size() + dedupe::forwardingOverhead
        > std::min(sender.maxMessageBytes(), dialect::limit::propertyBytes)) {
        Message output = outputFor(input, {}, {});
        m_parts.route.markOutput(sender, output);
        if (const Result<> size = sender.fits(output); !size)
            return tl::unexpected(dedupe::Rejection{"TooLargeToForward", size.error().message});
    }
    return dedupe::keyOf(input);
}

Message DedupePipeline::outputFor(Message input, const Case &entry,
                                  const dialect::Position &identity) const
{
    Message output =
        dedupe::outputFor(std::move(input), m_parts.settings.name, entry.verdict, identity);
    if (goesOutAsChanged(entry.verdict))
        dedupe::addStamp(output, {m_parts.settings.from, entry.content});
    return output;
}

Result<> DedupePipeline::start()
{
    if (m_parts.custody.hasDoubt())
        return m_parts.custody.endDoubt();
    WEIR_ASSIGN(m_next.evidence, m_parts.custody.vouch());
    Batch &batch = m_inFlight.emplace_back(std::exchange(m_next, {}));
    m_keyHashesInFlight.insert(batch.keyHashes.begin(), batch.keyHashes.end());
    batch.transaction = m_parts.route.declare();
    batch.answers = {batch.transaction};
    batch.stored = m_parts.executor.judge(batch);
    return {};
}

Result<> DedupePipeline::advance()
{
    for (; !m_setAside.empty() && m_setAside.front().answer.ready(); m_setAside.pop_front()) {
        const Aside &first = m_setAside.front();
        WEIR_TRY(first.answer.result());
        m_parts.counters.record({&first.entry, first.rejection ? 1U : 0U});
    }
    while (Batch *batch = nextToAdvance())
        WEIR_TRY(endPhase(*batch));
    return {};
}

Result<> DedupePipeline::endPhase(Batch &batch)
{
    WEIR_TRY(batch.stored.result());
    if (Result<> answers = bus::firstFailure(batch.answers); !answers)
        return batch.phase == Batch::Phase::Sending ? sendAgain(batch) : answers;
    switch (batch.phase) {
    case Batch::Phase::Judging:
        return send(batch);
    case Batch::Phase::Sending:
        return commit(batch);
    case Batch::Phase::Committing:
        return confirm(batch);
    default:
        return finish();
    }
}

void DedupePipeline::makeOutputs(Batch &batch)
{
    batch.hasOutputs = true;
    if (m_parts.route.hasTransactions() && !batch.inputs.empty())
        batch.partition = dialect::Partition::of(batch.inputs.front().message);
    for (std::size_t i = 0; i < batch.inputs.size();) {
        const Case &entry = batch.cases[i];
        if (entry.verdict == Verdict::DeadLettered) {
            batch.reject(i, {"KeyInTwoSessions",
                             "Its key has a change under way in another message session, so two "
                             "engines could judge it at once. Give all messages of a key the same "
                             "session, and replay this one."});
            continue;
        }
        auto &[lock, message, arrival] = batch.inputs[i++];
        if (!goesOut(entry))
            continue;
        dialect::Position identity = arrival ? arrival->identity : entry.position;
        if (entry.turn)
            identity.enqueuedMs = dedupe::Turn{entry.position.sequence}.count();
        message = outputFor(std::move(message), entry, identity);
        if (batch.partition)
            batch.partition->sendThrough(message);
    }
}

bool DedupePipeline::goesOut(const Case &entry) const
{
    return m_parts.settings.duplicates == project::DedupeSettings::Duplicates::Tag
           || goesOutAsChanged(entry.verdict);
}

Result<> DedupePipeline::send(Batch &batch)
{
    WEIR_TRY(m_parts.context.reached(Step::Stored));
    if (!batch.hasOutputs)
        makeOutputs(batch);
    // Outside the transaction: some brokers ignore a rejection inside one.
    for (Aside &aside : std::exchange(batch.asides, {})) {
        aside.entry.verdict = Verdict::DeadLettered;
        aside.answer =
            m_receiver.settle(aside.lock, aside.rejection ? bus::settlement::deadLetter(
                                              aside.rejection->reason, aside.rejection->description)
                                                          : bus::settlement::complete());
        m_setAside.push_back(std::move(aside));
    }

    bus::Route &route = m_parts.route;
    const std::string &transaction = *batch.transaction.result();
    batch.phase = Batch::Phase::Sending;
    batch.answers.clear();
    batch.sent.clear();
    batch.resendAt.reset();
    for (std::size_t i = batch.firstUnsent; i < batch.inputs.size(); ++i) {
        if (!goesOut(batch.cases[i]))
            continue;
        route.markOutput(route.sender(), batch.inputs[i].message);
        batch.answers.push_back(route.sender().send(batch.inputs[i].message, transaction));
        batch.sent.push_back(i);
    }
    for (std::size_t i = 0; route.hasTransactions() && i < batch.inputs.size(); ++i)
        batch.answers.push_back(
            m_receiver.settle(batch.inputs[i].lock, bus::settlement::complete(), transaction));
    route.connection().flush();
    return m_parts.context.reached(Step::Sent);
}

// An output that is refused for what it is makes its input a dead letter. If the destination is at
// fault, the inputs go back, unless that would use up their deliveries: then they wait here.
Result<> DedupePipeline::sendAgain(Batch &batch)
{
    bus::Route &route = m_parts.route;
    WEIR_TRY(route.health());
    const bool waitsHere = !route.connection().capabilities().locks && m_parts.context.mayWait()
                           && !m_parts.context.shouldYield();
    batch.firstUnsent = route.hasTransactions() ? 0 : batch.inputs.size();
    for (std::size_t i = batch.answers.size(); i-- > 0;) {
        const Result<std::string> &answer = batch.answers[i].result();
        if (answer)
            continue;
        if (i >= batch.sent.size() || (!bus::isAboutTheMessage(answer.error()) && !waitsHere))
            return Failure(answer.error());
        if (bus::isAboutTheMessage(answer.error())) {
            for (Case &entry : batch.cases)
                entry.confirms = entry.confirms && entry.key != batch.cases[batch.sent[i]].key;
            batch.reject(batch.sent[i], {"OutputRefused", answer.error().message});
        } else {
            batch.firstUnsent = std::min(batch.firstUnsent, batch.sent[i]);
            batch.resendAt = SteadyClock::now() + resendInterval;
            m_parts.context.noteWaiting(answer.error());
            m_isWaiting = true;
        }
    }
    batch.phase = Batch::Phase::Judging;
    batch.answers = {route.rollBack(*batch.transaction.result())};
    batch.answers.push_back(batch.transaction = route.declare());
    return {};
}

Result<> DedupePipeline::commit(Batch &batch)
{
    WEIR_TRY(m_parts.context.reached(Step::Acknowledged));
    if (std::exchange(m_isWaiting, false))
        m_parts.context.noteWaiting({});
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
    batch.stored = m_parts.executor.confirm(batch.cases);
    return {};
}

// Only now may their sessions go to another engine, which would take unconfirmed keys for changed.
Result<> DedupePipeline::finish()
{
    for (const bus::Received &input : m_inFlight.front().inputs)
        m_receiver.forget(input.lock);
    for (const std::size_t hash : m_inFlight.front().keyHashes)
        m_keyHashesInFlight.erase(hash);
    m_parts.counters.record(m_inFlight.front().cases);
    m_inFlight.pop_front();
    m_parts.route.connection().extendGrace();
    return m_parts.context.reached(Step::Confirmed);
}

// After a failure the state stays as it is. Only the counts need to know what went through.
void DedupePipeline::accountForLeftovers()
{
    for (const Aside &aside : m_setAside) {
        if (aside.rejection)
            account(aside.entry, aside.answer);
    }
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
        m_parts.counters.doubt(entry);
    else if (answer.result())
        m_parts.counters.record({&entry, 1});
}

} // namespace weir::engine
