#include "core/engine/dedupe/stage/sequence_custody.h"

#include "core/bus/dialect/address.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/queue_queries.h"
#include "core/engine/dedupe/control_message.h"
#include "core/support/text.h"

#include <QRandomGenerator>

namespace weir::engine {
namespace {

using namespace std::chrono_literals;
using dedupe::SequenceSet;

constexpr std::int64_t peekPage = 100;
constexpr Milliseconds lookInterval = 250ms;

/// Visits the messages within the range, until `visit` gives false.
Result<> browse(bus::Management &queue, SequenceSet::Run range,
                const std::function<bool(const dialect::Position &, const Message &)> &visit)
{
    const auto page = int(std::min(range.last - range.first + 1, peekPage));
    return queue.browse(range.first, page, [&](const Message &message) {
        const auto position = dialect::positionOf(message).value_or(dialect::Position());
        return position.sequence <= range.last && visit(position, message)
               && position.sequence < range.last;
    });
}

Error somebodyElseTakes(const std::string &input)
{
    return {ErrorKind::Transient,
            fmt::format("Another engine or program is taking messages from {}, and two cannot "
                        "judge one input. This one stands by until messages wait there.",
                        input)};
}

} // namespace

// What was judged and is still in the queue may yet go to somebody else, so it is open again.
Result<> SequenceCustody::begin()
{
    WEIR_ASSIGN(m_evidence, load());
    for (const auto &partition : m_accountedFor.partitions()) {
        if (!m_isStoreShared)
            WEIR_TRY(explain(partition.second));
    }
    if (const auto head = bus::headOf(m_parts.route.receiver()); head && !*head)
        m_firstUntouched = 0;
    m_hasBegun = true;
    return {};
}

// Sessions and partitions are judged out of order, so they leave gaps all the time. Looking at all
// of those would double the cost, and an engine that takes any messages soon takes the oldest.
Result<> SequenceCustody::review(std::vector<bus::Received> &inputs)
{
    const bool comesInOrder =
        !m_parts.route.receiver().usesSessions() && !dialect::Partition::of(inputs.front().message);
    std::optional<Run> skipped;
    for (const bus::Received &input : inputs) {
        const dialect::Position position = input.position();
        const Run partition = SequenceSet::partitionOf(position.sequence);
        checkNumbering(position);
        if (!m_accountedFor.highestIn(partition))
            WEIR_TRY(openPartition(position.sequence));
        const std::int64_t next = *m_accountedFor.highestIn(partition) + 1;
        if (position.sequence > next)
            skipped = Run{skipped ? skipped->first : next, position.sequence - 1};
        m_accountedFor.add(position.sequence);
        m_evidence.latestEnqueuedMs = std::max(m_evidence.latestEnqueuedMs, position.enqueuedMs);
        if (input.attempt() == 1)
            m_firstUntouched = std::min(m_firstUntouched, position.sequence);
        m_hasSeenScheduled = m_hasSeenScheduled || dialect::scheduledTimeOf(input.message);
    }

    m_lastReviewed = inputs.back().position().sequence;

    const bool isDue = SteadyClock::now() >= m_nextLook;
    if (isDue)
        m_nextLook = SteadyClock::now() + lookInterval;
    if (skipped && comesInOrder)
        WEIR_TRY(explain(*skipped));
    else if (skipped
             && (m_partitionsLookedAt.insert(dialect::partitionIdOf(skipped->first)).second
                 || isDue))
        WEIR_TRY(explain({skipped->first, std::min(skipped->last, skipped->first + peekPage - 1)}));
    // What a rival holds could make a change of what looks like a duplicate here.
    if (skipped && comesInOrder
        && m_accountedFor.missingFrom(*skipped).highestIn(*skipped) > m_firstUntouched) {
        m_hasMetRival = true;
        m_parts.context.stepAside(somebodyElseTakes(m_parts.route.receiver().address()));
        inputs.clear();
        return {};
    }
    if (m_isStoreShared) {
        for (const auto &partition : m_accountedFor.partitions())
            m_accountedFor.add(partition.second);
    }
    const std::optional<std::int64_t> oldest = isDue ? m_accountedFor.firstGap() : std::nullopt;
    return oldest ? explain({*oldest, *oldest}) : Result<>();
}

// No key has state from this partition yet, so it does not matter who had its earlier messages.
Result<> SequenceCustody::openPartition(std::int64_t sequence)
{
    const std::int64_t start = SequenceSet::partitionOf(sequence).first;
    std::int64_t oldest = sequence;
    bus::Management &input = m_parts.route.receiver().management();
    const Result<> looked =
        browse(input, {start, sequence}, [&](const auto &position, const auto &) {
            oldest = position.sequence;
            return false;
        });
    m_accountedFor.add({start, std::max(start, oldest - 1)});
    return input.answersPeeks() ? looked : Result<>();
}

void SequenceCustody::checkNumbering(const dialect::Position &position)
{
    if (position.enqueuedMs <= m_evidence.latestEnqueuedMs
        || !m_accountedFor.contains(position.sequence))
        return;
    m_evidence = {.renumberedMs = position.enqueuedMs};
    doubt(fmt::format("{} has been made anew, and its last messages may have gone elsewhere.",
                      m_parts.route.receiver().address()));
}

Result<> SequenceCustody::explain(Run range)
{
    const std::string &input = m_parts.route.receiver().address();
    SequenceSet missing = m_accountedFor.missingFrom(range);
    const std::int64_t numbering = m_evidence.renumberedMs;
    const Result<> looked = lookInQueue(range, missing);
    const bool answersPeeks = m_parts.route.receiver().management().answersPeeks();
    if (answersPeeks)
        WEIR_TRY(looked);
    if (missing.isEmpty() || m_evidence.renumberedMs != numbering)
        return {};
    if (m_isStoreShared) { // The engines that share it note a message before they remove it.
        WEIR_ASSIGN(const dedupe::Evidence ofAll, load());
        m_evidence.merge(ofAll);
        if (ofAll.accountedFor.highestIn(SequenceSet::partitionOf(range.last)) >= range.last)
            return {};
        while (!missing.isEmpty() && m_accountedFor.contains(missing.lowest()))
            missing.remove(missing.lowest());
    }
    if (answersPeeks && !missing.isEmpty())
        lookAmongDeadLetters(range, missing);
    if (missing.isEmpty())
        return {};
    m_accountedFor.add(missing);
    const bool mayBeDue = std::exchange(m_hasSeenScheduled, false); // That gives it a new number.
    m_hasMetRival = m_hasMetRival || (m_hasJudged && answersPeeks && !m_isStoreShared && !mayBeDue);
    doubt(fmt::format(
        "Messages that this state knows nothing of have left '{}', from number {} on. {}", input,
        missing.lowest(),
        mayBeDue ? "They may be scheduled ones that have become due, but that cannot be shown."
                 : "Another engine has judged them, they have expired, or the state is from an "
                   "earlier time."));
    return {};
}

Result<> SequenceCustody::lookInQueue(Run range, SequenceSet &missing)
{
    return browse(m_parts.route.receiver().management(), range,
                  [&](const dialect::Position &position, const Message &message) {
                      checkNumbering(position);
                      missing.remove(position.sequence);
                      if (!dialect::isActive(message)) // No stage gets it under this number.
                          m_accountedFor.add(position.sequence);
                      else if (!m_hasBegun)
                          m_accountedFor.remove(position.sequence);
                      return true;
                  });
}

// Whatever fails here only leaves a doubt. So does a withdrawal, which has not had its effect.
void SequenceCustody::lookAmongDeadLetters(Run range, SequenceSet &missing)
{
    if (!m_deadLetters) {
        auto opened = m_parts.route.connection().openManagement(
            dialect::deadLetterAddress(m_parts.route.receiver().address()));
        if (!opened)
            return;
        m_deadLetters = std::move(*opened);
    }
    std::ignore =
        browse(*m_deadLetters, {missing.lowest(), range.last},
               [&](const dialect::Position &position, const Message &letter) {
                   if (!dedupe::withdrawnKeysIn(letter) && missing.remove(position.sequence))
                       m_accountedFor.add(position.sequence);
                   return !missing.isEmpty() && missing.lowest() > position.sequence;
               });
}

Result<std::optional<dedupe::Evidence>> SequenceCustody::vouch()
{
    m_hasJudged = true;
    return m_evidence;
}

// Whatever has gone by now can do no harm afterwards, and must not raise the doubt again. The
// partitions that the waiting batch is not from are opened anew when their turn comes.
Result<> SequenceCustody::endDoubt()
{
    bus::Receiver &receiver = m_parts.route.receiver();
    const Run partition = SequenceSet::partitionOf(m_lastReviewed);
    std::int64_t last = m_accountedFor.highestIn(partition).value_or(m_lastReviewed);
    SequenceSet open;
    const Result<> looked = browse(
        receiver.management(), {partition.first, receiver.usesSessions() ? partition.last : last},
        [&](const dialect::Position &position, const Message &message) {
            if (!m_accountedFor.contains(position.sequence) && dialect::isActive(message))
                open.add(position.sequence);
            last = std::max(last, position.sequence);
            return true;
        });
    if (receiver.management().answersPeeks())
        WEIR_TRY(looked);
    if (!m_isStoreShared)
        m_accountedFor = {};
    m_accountedFor.add(open.missingFrom({partition.first, last}));

    WEIR_TRY(Custody::endDoubt());
    if (m_hasMetRival)
        m_parts.context.stepAside(somebodyElseTakes(m_parts.route.receiver().address()));
    return {};
}

// Two that have noticed each other both stand by. Chance lets one of them go on first.
Result<> SequenceCustody::standBy()
{
    bus::Receiver &receiver = m_parts.route.receiver();
    StageContext &context = m_parts.context;
    context.noteWaiting(somebodyElseTakes(receiver.address()));
    for (std::optional<dialect::Position> before; !context.shouldYield();) {
        WEIR_ASSIGN(const auto head, bus::headOf(receiver));
        if (head && head == before)
            break;
        before = head;
        if (!head)
            WEIR_TRY(context.lookForIdle(receiver));
        const Milliseconds wait(head ? QRandomGenerator::global()->bounded(2000, 6000) : 1000);
        WEIR_TRY(receiver.connection().waitFor([&context] { return context.shouldYield(); }, wait));
    }
    context.noteWaiting({});
    return {};
}

} // namespace weir::engine
