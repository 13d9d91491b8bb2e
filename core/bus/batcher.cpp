#include "core/bus/batcher.h"

#include "core/bus/dialect/names.h"

namespace weir::bus {
namespace {

using Phase = Batcher::Batch::Phase;

/// Beyond the first few, added moves gather until their batch is full.
constexpr std::size_t batchesOfAnySize = 4;
constexpr std::size_t batchesInFlight = 16;
constexpr std::chrono::seconds resendInterval(1);
constexpr std::chrono::minutes stepTimeout(1);

bool hasEndedPhase(const Batcher::Batch &batch)
{
    return batch.isFilled && batch.transaction.ready() && batch.discharge.ready()
           && std::all_of(batch.moves.rbegin(), batch.moves.rend(),
                          [](const Move &move) {
                              return (!move.removal || move.removal->ready())
                                     && allReady(move.sends);
                          })
           && SteadyClock::now() >= batch.due;
}

bool areSendsAnswered(const Batcher::Batch &batch)
{
    return std::ranges::all_of(batch.moves, [](const Move &move) { return allReady(move.sends); });
}

std::optional<Batcher::Refusal> refusalOf(const Move &move)
{
    using Of = Batcher::Refusal::Of;
    if (const Result<> sent = firstFailure(move.sends); !sent)
        return {{move.lacksLink ? Of::Link : Of::Output, sent.error()}};
    if (move.removal && !move.removal->result())
        return {{Of::Removal, move.removal->result().error()}};
    return std::nullopt;
}

void startAfresh(Move &move)
{
    move.isOnItsWay = move.lacksLink = false;
    move.sends.clear();
    move.removal.reset();
}

} // namespace

// No send can join the transaction of a message without a partition key.
Batcher::Batch &Batcher::append(const std::optional<dialect::Partition> &partition,
                                bool wantsTransaction)
{
    return m_batches.emplace_back(Batch{.inTransaction = wantsTransaction
                                                         && m_route.hasTransactions()
                                                         && (!partition || !partition->key.empty()),
                                        .partition = partition});
}

void Batcher::add(Move move, const std::optional<dialect::Partition> &partition)
{
    Batch *last = m_batches.empty() ? nullptr : &m_batches.back();
    if (!last || last->phase != Phase::Waiting || last->isSplitOff || last->partition != partition
        || last->outputs + move.outputs.size() > dialect::limit::messagesPerTransaction)
        last = &append(partition, true);
    last->outputs += move.outputs.size();
    last->moves.reserve(dialect::limit::messagesPerTransaction); // Growing would copy the messages.
    last->moves.push_back(std::move(move));
}

Batcher::Batch &Batcher::open(const std::optional<dialect::Partition> &partition,
                              bool wantsTransaction)
{
    Batch &batch = append(partition, wantsTransaction);
    batch.isFilled = false;
    batch.isWhole = true;
    declare(batch);
    return batch;
}

void Batcher::settle(Lock lock, amqp::Outcome outcome, std::any subject)
{
    m_settlements.push_back({.lock = lock,
                             .subject = std::move(subject),
                             .removal = m_route.receiver().settle(lock, std::move(outcome))});
}

std::size_t Batcher::size() const
{
    std::size_t count = m_settlements.size();
    for (const Batch &batch : m_batches)
        count += batch.moves.size() + batch.leftOut.size();
    return count;
}

bool Batcher::canAdvance()
{
    return (!m_settlements.empty() && m_settlements.front().removal->ready()) || nextToStep();
}

Batcher::Batch *Batcher::nextToStep()
{
    std::optional<Phase> ahead;
    std::size_t place = 0;
    for (Batch &batch : m_batches) {
        if (batch.phase == Phase::Waiting) {
            const bool mayGrow = &batch == &m_batches.back()
                                 && batch.outputs < dialect::limit::messagesPerTransaction;
            return place < (mayGrow ? batchesOfAnySize : batchesInFlight) ? &batch : nullptr;
        }
        const bool awaitsCommit = m_rules.awaitsEachCommit && batch.phase == Phase::Sending;
        if ((!ahead || (ahead > batch.phase && !awaitsCommit)) && hasEndedPhase(batch)
            && (!batch.goesOneByOne || std::ranges::all_of(m_batches, areSendsAnswered)))
            return &batch;
        // Nothing else may be on the link while a culprit is sought.
        const bool isSeeking = batch.goesOneByOne && batch.phase != Phase::Committing;
        ahead =
            std::min(ahead.value_or(Phase::Committing), isSeeking ? Phase::Waiting : batch.phase);
        ++place;
    }
    return nullptr;
}

// With a broken route every answer is a failure, and says nothing about what the bus did.
Result<> Batcher::advance()
{
    for (; !m_settlements.empty() && m_settlements.front().removal->ready();
         m_settlements.pop_front()) {
        WEIR_TRY(m_route.health());
        finish(m_settlements.front(), false);
    }
    while (Batch *batch = nextToStep()) {
        WEIR_TRY(m_route.health());
        WEIR_TRY(step(*batch));
    }
    if (!m_batches.empty() && m_batches.front().isFilled
        && SteadyClock::now() > m_batches.front().due + stepTimeout)
        return fail(ErrorKind::Transient, "The bus did not answer within a minute.");
    return {};
}

Result<> Batcher::step(Batch &batch)
{
    batch.due = SteadyClock::now();
    WEIR_TRY(batch.transaction.result());
    switch (batch.phase) {
    case Phase::Waiting:
        declare(batch);
        return {};
    case Phase::Declaring:
        return send(batch);
    case Phase::Sending:
        if (std::ranges::any_of(batch.moves,
                                [](const Move &move) { return refusalOf(move).has_value(); }))
            return review(batch);
        return std::ranges::all_of(batch.moves, &Move::isOnItsWay) ? commit(batch) : send(batch);
    default:
        return batch.discharge.result() ? conclude(batch) : splitUp(batch);
    }
}

void Batcher::declare(Batch &batch)
{
    batch.phase = Phase::Declaring;
    batch.due = std::max(batch.due, SteadyClock::now());
    if (batch.inTransaction)
        batch.transaction = m_route.declare();
}

Result<> Batcher::send(Batch &batch)
{
    for (Move &move : std::exchange(batch.leftOut, {}))
        m_finished.push_back(std::move(move));
    batch.phase = Phase::Sending;
    batch.lostSenders = m_route.lostSenders();
    const std::string &transaction = *batch.transaction.result();
    std::map<std::string, Error> refusedLinks;
    for (Move &move : batch.moves) {
        if (std::exchange(move.isOnItsWay, true))
            continue;
        for (auto &[entity, message] : move.outputs) {
            const Result<Sender *> sender = refusedLinks.contains(entity)
                                                ? Failure(refusedLinks.at(entity))
                                                : m_route.senderTo(entity);
            if (!sender)
                refusedLinks.emplace(entity, sender.error());
            if (batch.inTransaction && batch.partition)
                batch.partition->sendThrough(message);
            move.lacksLink = move.lacksLink || !sender;
            move.sends.push_back(sender ? (*sender)->send(message, transaction)
                                        : Answer::of(Failure(sender.error())));
        }
        if (batch.goesOneByOne)
            break;
    }
    if (!std::ranges::all_of(batch.moves, &Move::isOnItsWay))
        return {};
    // Together, so that one frame can settle them all.
    for (Move &move : batch.moves) {
        if (batch.inTransaction && move.lock)
            move.removal =
                m_route.receiver().settle(*move.lock, settlement::complete(), transaction);
    }
    m_route.connection().flush();
    return m_rules.reached(Step::Sent, batch);
}

// A refusal that ends its link fails its neighbours too. Then none can be blamed until each has
// gone alone.
Result<> Batcher::review(Batch &batch)
{
    const bool isUnclear = !batch.goesOneByOne && m_route.lostSenders() != batch.lostSenders;
    batch.goesOneByOne = batch.goesOneByOne || isUnclear;
    bool restGoesAgain = batch.inTransaction;
    for (auto move = batch.moves.begin(); move != batch.moves.end();) {
        const std::optional<Refusal> refusal = refusalOf(*move);
        if (refusal && !isUnclear) {
            WEIR_ASSIGN(const Remedy remedy, m_rules.remedyFor(*move, *refusal));
            if (remedy == Remedy::LeaveOut) {
                batch.leftOut.emplace_back(std::move(*move)).result = Failure(refusal->error);
                move = batch.moves.erase(move);
                continue;
            }
            restGoesAgain = true; // So that each key's last output still comes last.
            batch.due = SteadyClock::now() + resendInterval;
        }
        if (refusal || restGoesAgain)
            startAfresh(*move);
        ++move;
    }
    if (batch.inTransaction)
        batch.discharge = m_route.rollBack(*batch.transaction.result());
    declare(batch);
    return {};
}

Result<> Batcher::commit(Batch &batch)
{
    WEIR_TRY(m_rules.reached(Step::Acknowledged, batch));
    batch.phase = Phase::Committing;
    batch.discharge =
        batch.inTransaction ? m_route.commit(*batch.transaction.result()) : Answer::of("");
    for (Move &move : batch.moves) {
        move.removal = batch.inTransaction || !move.lock
                           ? batch.discharge
                           : m_route.receiver().settle(*move.lock, settlement::complete());
    }
    m_route.connection().flush();
    return m_rules.reached(Step::CommitSent, batch);
}

Result<> Batcher::conclude(Batch &batch)
{
    if (batch.discharge.result())
        WEIR_TRY(m_rules.reached(Step::Committed, batch));
    // A vector that grows copies its moves, messages and all, since moving a Result may throw.
    if (m_finished.capacity() < m_finished.size() + batch.moves.size())
        m_finished.reserve(m_finished.size() + size());
    for (Move &move : batch.moves)
        finish(move, batch.inTransaction);
    m_batches.pop_front();
    return {};
}

// A refused commit does not say whose fault it was, so each move then goes alone.
Result<> Batcher::splitUp(Batch &batch)
{
    if (batch.isWhole)
        return Failure(batch.discharge.result().error());
    if (batch.isSplitOff)
        return conclude(batch);
    const auto next = std::next(m_batches.begin());
    for (Move &move : batch.moves) {
        startAfresh(move);
        m_batches
            .insert(next, {.inTransaction = true, .partition = batch.partition, .isSplitOff = true})
            ->moves.push_back(std::move(move));
    }
    m_batches.pop_front();
    return {};
}

// Of one whose settlement or commit has gone out.
Move::State Batcher::stateOf(const Move &move, bool inTransaction) const
{
    if (!move.removal->ready() || (!move.removal->result() && !m_route.health()))
        return Move::State::PerhapsGone;
    return move.removal->result() ? Move::State::Gone
           : inTransaction        ? Move::State::Untouched
                                  : Move::State::Sent;
}

void Batcher::finish(Move &move, bool inTransaction)
{
    move.state = stateOf(move, inTransaction);
    if (!move.removal->result())
        move.result = Failure(move.removal->result().error());
    m_finished.push_back(std::move(move));
}

std::vector<Move> Batcher::takeUnfinished()
{
    std::vector<Move> all;
    for (Move &move : std::exchange(m_settlements, {})) {
        move.state = stateOf(move, false);
        all.push_back(std::move(move));
    }
    for (Batch &batch : std::exchange(m_batches, {})) {
        for (Move &move : batch.moves) {
            // The end of a connection says nothing of what the bus had accepted by then.
            if (batch.phase == Phase::Committing)
                move.state = stateOf(move, batch.inTransaction);
            else if (!batch.inTransaction && move.isOnItsWay)
                move.state = !allReady(move.sends)           ? Move::State::PerhapsSent
                             : firstFailure(move.sends)      ? Move::State::Sent
                             : m_route.connection().isOpen() ? Move::State::Untouched
                                                             : Move::State::PerhapsSent;
            all.push_back(std::move(move));
        }
        std::ranges::move(batch.leftOut, std::back_inserter(all));
    }
    return all;
}

} // namespace weir::bus
