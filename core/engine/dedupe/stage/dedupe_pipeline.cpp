#include "core/engine/dedupe/stage/dedupe_pipeline.h"

#include "core/bus/dialect/names.h"
#include "core/engine/dedupe/change_marks.h"
#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/output.h"
#include "core/engine/dedupe/stamp.h"

#include <algorithm>

namespace weir::engine {
namespace {

using dedupe::Case;
using dedupe::Verdict;

constexpr Milliseconds idleTime(50);

} // namespace

DedupePipeline::DedupePipeline(const Parts &parts)
    : m_parts(parts), m_receiver(parts.route.receiver()),
      m_batcher(parts.route,
                {.reached =
                     [this](Step step, auto &) {
                         if (step == Step::Acknowledged && std::exchange(m_isWaiting, false))
                             m_parts.context.noteWaiting({});
                         return m_parts.context.reached(step);
                     },
                 .remedyFor = [this](auto &, const auto &refusal) { return remedyFor(refusal); }})
{}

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
    const auto hasWork = [this] {
        return m_batcher.canAdvance() || nextToAdvance() || canStart() || !m_parts.route.health();
    };
    for (;;) {
        WEIR_TRY(advance());
        WEIR_TRY(m_parts.route.health());
        WEIR_TRY(m_parts.context.checkOutputs());
        WEIR_TRY(m_parts.custody.keep(false));
        if (!m_parts.context.shouldYield()) {
            m_receiver.prefetch(prefetch);
            m_receiver.fetchSessions(batchesInFlight / 2, 2 * batchSize);
        } else if (takesMessages()) {
            m_receiver.stopFetching();
        }
        if (isFinished())
            return m_parts.custody.keep(true);

        m_parts.executor.pruneLedger();
        if (canStart())
            WEIR_TRY(m_next.isEmpty() ? gather() : start());
        else if (!m_inFlight.empty() || m_batcher.size() > 0)
            WEIR_TRY(connection.waitUntil(hasWork));
        else
            WEIR_TRY(m_parts.deletions.isDue(false) ? m_parts.deletions.look() : rest(hasWork));
    }
}

Result<> DedupePipeline::rest(const std::function<bool()> &hasWork)
{
    WEIR_ASSIGN(const bool woken, m_parts.route.connection().waitFor(hasWork, idleTime));
    if (woken || m_parts.context.shouldYield())
        return {};
    m_parts.fields.report(m_parts.context);
    return m_parts.deletions.isDue(true) ? m_parts.deletions.look()
                                         : m_parts.context.lookForIdle(m_receiver);
}

// Where giving a message back uses up a delivery, all that was fetched is finished first.
bool DedupePipeline::takesMessages() const
{
    return !m_parts.context.shouldYield() || !m_parts.route.connection().capabilities().locks;
}

bool DedupePipeline::isFinished() const
{
    return m_parts.context.shouldYield() && m_inFlight.empty() && m_batcher.size() == 0
           && (!takesMessages()
               || (!m_receiver.isFetching() && m_receiver.available() == 0 && m_next.isEmpty()));
}

bool DedupePipeline::canStart() const
{
    if (!takesMessages() || m_inFlight.size() >= batchesInFlight || m_parts.deletions.isDue(false))
        return false;
    if (m_next.isEmpty())
        return m_receiver.available() > 0;
    if (m_parts.custody.hasDoubt())
        return m_inFlight.empty();
    return std::ranges::none_of(
        m_next.keyHashes, [this](std::size_t hash) { return m_keyHashesInFlight.contains(hash); });
}

DedupePipeline::Batch *DedupePipeline::nextToAdvance()
{
    const Batch *ahead = nullptr;
    for (Batch &batch : m_inFlight) {
        if ((!ahead || ahead->phase > batch.phase) && batch.stored.ready() && batch.moving == 0)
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
    m_next.cases.reserve(inputs.size());
    m_next.inputs.reserve(inputs.size());
    m_next.partition = dialect::Partition::of(inputs.front().message);
    for (bus::Received &input : inputs) {
        Case entry{.position = input.position(), .mayBeStale = !input.arrival};
        if (auto key = admit(input.message)) {
            entry.key = std::move(*key);
            addCase(std::move(input), std::move(entry));
        } else {
            addKeyless(std::move(input), std::move(entry), std::move(key.error()));
        }
    }
    for (const dedupe::Key &key : m_next.withdrawn)
        m_next.keyHashes.push_back(dedupe::KeyHash()(key));
    return m_parts.context.reached(Step::Received);
}

void DedupePipeline::addCase(bus::Received input, Case entry)
{
    if (m_receiver.usesSessions())
        entry.session = dialect::sessionOf(input.message);
    if (!entry.mayBeStale && input.arrival->identity != entry.position) {
        entry.turn = dedupe::Turn::firstOf(input.message.field(Message::Field::MessageId));
        entry.isRedelivered = input.attempt() > 1;
    }
    m_next.keyHashes.push_back(dedupe::KeyHash()(entry.key));
    m_next.cases.push_back(std::move(entry));
    m_next.inputs.push_back(std::move(input));
}

void DedupePipeline::addKeyless(bus::Received input, Case entry, dedupe::Rejection rejection)
{
    if (const auto absence = dedupe::Absence::in(input.message))
        return addCase(std::move(input), {.key = absence->key,
                                          .feed = {.id = absence->snapshot, .isSnapshot = true},
                                          .deletes = true,
                                          .isAbsence = true,
                                          .noticePosition = entry.position});
    Aside &aside = m_next.asides.emplace_back(Aside{input.lock, std::move(entry)});
    if (const auto withdrawn = dedupe::withdrawnKeysIn(input.message))
        std::ranges::copy(*withdrawn, std::back_inserter(m_next.withdrawn));
    else if (auto decision = dedupe::Decision::in(input.message))
        m_next.decisions.push_back(std::move(*decision));
    else
        aside.rejection = std::move(rejection);
}

tl::expected<dedupe::Key, dedupe::Rejection> DedupePipeline::admit(Message &input) const
{
    WEIR_TRY(dedupe::supplyKey(input, m_parts.settings.process, m_parts.settings.keyFields));
    const bus::Sender &sender = m_parts.route.sender();
    if (input.size() + dedupe::forwardingOverhead
        > std::min(sender.maxMessageBytes(), dialect::limit::propertyBytes)) {
        if (const Result<> size = sender.fits(outputFor(input, {}, {}).message); !size)
            return tl::unexpected(dedupe::Rejection{"TooLargeToForward", size.error().message});
    }
    return dedupe::keyOf(input);
}

Outgoing DedupePipeline::outputFor(Message input, const Case &entry,
                                   const dialect::Position &identity) const
{
    if (entry.isAbsence)
        input = dedupe::deletionFor(input);
    const auto roomBeside = [](std::size_t used, std::size_t limit) {
        return limit - std::min(limit, used + dedupe::forwardingOverhead);
    };
    dedupe::markChange(input, entry,
                       std::min(roomBeside(input.size(), m_parts.route.sender().maxMessageBytes()),
                                roomBeside(input.envelopeSize(), dialect::limit::envelopeBytes)));
    Outgoing output{m_parts.settings.to, dedupe::outputFor(std::move(input), m_parts.settings.name,
                                                           entry.verdict, identity)};
    if (goesOutAsChanged(entry.verdict))
        dedupe::addStamp(output.message, {m_parts.settings.from, entry.content});
    m_parts.route.markOutput(output);
    return output;
}

Result<> DedupePipeline::start()
{
    if (m_parts.custody.hasDoubt())
        return m_parts.custody.endDoubt();
    WEIR_ASSIGN(m_next.evidence, m_parts.custody.vouch());
    Batch &batch = m_inFlight.emplace_back(std::exchange(m_next, {}));
    m_keyHashesInFlight.insert(batch.keyHashes.begin(), batch.keyHashes.end());
    batch.onBus = &m_batcher.open(batch.partition);
    batch.stored = m_parts.executor.judge(batch);
    return {};
}

Result<> DedupePipeline::advance()
{
    WEIR_TRY(m_batcher.advance());
    Result<> outcome;
    for (const bus::Move &finished : m_batcher.takeFinished()) {
        if (Result<> noted = noteFinished(finished); outcome)
            outcome = std::move(noted);
    }
    WEIR_TRY(outcome);
    while (Batch *batch = nextToAdvance()) {
        WEIR_TRY(batch->stored.result());
        if (batch->phase == Batch::Phase::Moving) {
            batch->phase = Batch::Phase::Confirming;
            batch->stored = m_parts.executor.confirm(batch->gone);
        } else {
            WEIR_TRY(batch->phase == Batch::Phase::Judging ? move(*batch) : finish());
        }
    }
    return {};
}

// A consumer that does not look at the tag would take a deletion that is none for one.
bool DedupePipeline::goesOut(const Case &entry) const
{
    return goesOutAsChanged(entry.verdict)
           || (m_parts.settings.duplicates == project::DedupeSettings::Duplicates::Tag
               && !entry.deletes);
}

Result<> DedupePipeline::move(Batch &batch)
{
    WEIR_TRY(m_parts.context.reached(Step::Stored));
    for (Aside &aside : batch.asides)
        setAside(std::move(aside));
    std::vector<bus::Move> &moves = batch.onBus->moves;
    moves.reserve(batch.inputs.size());
    batch.gone.reserve(batch.inputs.size());
    for (std::size_t i = 0; i < batch.inputs.size(); ++i) {
        const Case &entry = batch.cases[i];
        auto &[lock, message, arrival] = batch.inputs[i];
        if (entry.verdict == Verdict::DeadLettered) {
            setAside({lock,
                      entry,
                      {{"KeyInTwoSessions",
                        "Its key has a change under way in another message session, so two "
                        "engines could judge it at once. Give all messages of a key the same "
                        "session, and replay this one."}}});
            continue;
        }
        moves.push_back({.lock = lock, .subject = Place(&batch, i)});
        dialect::Position identity = arrival ? arrival->identity : entry.position;
        if (entry.turn)
            identity.enqueuedMs = dedupe::Turn{entry.position.sequence}.count();
        if (goesOut(entry))
            moves.back().outputs.push_back(outputFor(std::move(message), entry, identity));
    }
    batch.phase = Batch::Phase::Moving;
    batch.moving = moves.size();
    std::exchange(batch.onBus, nullptr)->isFilled = true;
    return {};
}

void DedupePipeline::setAside(Aside aside)
{
    if (!aside.rejection)
        return m_batcher.settle(aside.lock, bus::settlement::complete(), {});
    aside.entry.verdict = Verdict::DeadLettered;
    m_batcher.settle(
        aside.lock,
        bus::settlement::deadLetter(aside.rejection->reason, aside.rejection->description),
        std::move(aside.entry));
}

// An output that is refused for what it is makes its input a dead letter. If the destination is at
// fault, the inputs go back, unless that would use up their deliveries: then they wait here.
Result<bus::Batcher::Remedy> DedupePipeline::remedyFor(const bus::Batcher::Refusal &refusal)
{
    const bool isOfOutput = refusal.of == bus::Batcher::Refusal::Of::Output;
    if (isOfOutput && bus::isAboutTheMessage(refusal.error))
        return bus::Batcher::Remedy::LeaveOut;
    if (!isOfOutput || m_parts.route.connection().capabilities().locks || !m_parts.context.mayWait()
        || m_parts.context.shouldYield())
        return Failure(refusal.error);
    m_parts.context.noteWaiting(refusal.error);
    m_isWaiting = true;
    return bus::Batcher::Remedy::SendAgainLater;
}

Result<> DedupePipeline::noteFinished(const bus::Move &finished)
{
    using State = bus::Move::State;
    const auto *place = std::any_cast<Place>(&finished.subject);
    const Case *entry =
        place ? &place->first->cases[place->second] : std::any_cast<Case>(&finished.subject);
    if (entry && finished.state == State::PerhapsGone)
        m_parts.counters.doubt(*entry);
    if (!place && entry && finished.state == State::Gone)
        m_parts.counters.record({entry, 1});
    if (!place)
        return finished.result;

    auto &[batch, index] = *place;
    --batch->moving;
    if (finished.state == State::Gone) {
        batch->gone.push_back(std::move(batch->cases[index]));
        batch->goneLocks.push_back(*finished.lock);
    }
    if (finished.result || finished.state != State::Untouched)
        return finished.result;
    for (Case &other : batch->cases)
        other.confirms = other.confirms && other.key != entry->key;
    setAside({*finished.lock, *entry, {{"OutputRefused", finished.result.error().message}}});
    return {};
}

// Only now may their sessions go to another engine, which would take unconfirmed keys for changed.
Result<> DedupePipeline::finish()
{
    for (const bus::Lock lock : m_inFlight.front().goneLocks)
        m_receiver.forget(lock);
    for (const std::size_t hash : m_inFlight.front().keyHashes)
        m_keyHashesInFlight.erase(hash);
    m_parts.counters.record(m_inFlight.front().gone);
    m_inFlight.pop_front();
    m_parts.route.connection().extendGrace();
    return m_parts.context.reached(Step::Confirmed);
}

// After a failure the state stays as it is. Only the counts need to know what went through.
void DedupePipeline::accountForLeftovers()
{
    for (const auto take : {&bus::Batcher::takeFinished, &bus::Batcher::takeUnfinished}) {
        for (const bus::Move &left : (m_batcher.*take)())
            std::ignore = noteFinished(left);
    }
    for (const Batch &batch : m_inFlight) {
        for (const bus::Lock lock : batch.goneLocks)
            m_receiver.forget(lock);
        m_parts.counters.record(batch.gone);
    }
}

} // namespace weir::engine
