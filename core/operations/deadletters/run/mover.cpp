#include "core/operations/deadletters/run/mover.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/queue_queries.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using State = Item::State;
using bus::Batcher, bus::Move;

bool mayHaveBeenSent(const Item &item)
{
    return item.note == unansweredNote || item.note == repeatNote;
}

/// Null for a message that tells a dedupe stage.
Picked *letterOf(Move &move)
{
    return std::any_cast<Picked>(&move.subject);
}

std::vector<Picked *> lettersOf(std::span<Move> moves)
{
    std::vector<Picked *> letters;
    for (Move &move : moves) {
        if (Picked *letter = letterOf(move))
            letters.push_back(letter);
    }
    return letters;
}

} // namespace

Mover::Mover(bus::Route &route, const Parts &parts)
    : m_route(route), m_parts(parts),
      m_batcher(route, {.reached = std::bind_front(&Mover::noteStep, this),
                        .remedyFor = std::bind_front(&Mover::remedyFor, this),
                        .awaitsEachCommit = true})
{}

// The bus has said no, and would again. The end of a connection says nothing of what it had done by
// then, whatever reason comes with it.
bool Mover::isVerdict(const Error &error) const
{
    return !mayPass(error) && error.kind != ErrorKind::Cancelled && error.kind != ErrorKind::Storage
           && m_route.connection().isOpen();
}

// The rules may have changed since the preview, and the bus accepts a message that nobody gets.
Result<Message> Mover::deliverableCopyOf(const Picked &picked)
{
    WEIR_ASSIGN(Message copy, m_copier.copyOf(picked.letter, *picked.item));
    WEIR_ASSIGN(const workspace::Reach reach,
                m_parts.routing.follow(picked.item->destination, copy));
    if (!reach.obstacle.empty())
        return fail(ErrorKind::Refused, "{}", reach.obstacle);
    if (!reach.extras.empty() && !m_request.acceptsExtraRecipients)
        return fail(ErrorKind::Refused, "{} would now get a copy too.", joined(reach.extras, ", "));
    return copy;
}

Result<> Mover::move(std::vector<Picked> letters)
{
    const bool inTransaction =
        m_route.hasTransactions() && std::ranges::none_of(letters, [](const Picked &picked) {
            return !picked.lock || picked.item->state == State::Sent;
        });
    std::map<std::optional<dialect::Partition>, std::vector<Move>> groups;
    for (Picked &picked : letters) {
        std::vector<Outgoing> outputs;
        if (m_request.sends() && picked.item->state != State::Sent) {
            Result<Message> copy = deliverableCopyOf(picked);
            if (!copy && !isVerdict(copy.error()))
                return Failure(copy.error());
            if (!copy) {
                leaveInQueue(picked, copy.error());
                continue;
            }
            picked.item->newId = copy->field(Message::Field::MessageId).toText();
            outputs.push_back(
                {m_parts.routing.entranceOf(picked.item->destination), std::move(*copy)});
        }
        std::vector<Move> &group =
            groups[inTransaction ? dialect::Partition::of(picked.letter) : std::nullopt];
        group.push_back({picked.lock, std::move(outputs), std::move(picked)});
    }
    for (auto &[partition, moves] : groups) {
        const bool lacksKey = partition && partition->key.empty();
        if (lacksKey)
            m_progress.job().note = "Letters without a partition key cannot share a transaction "
                                    "with their copies, so they moved without one.";
        WEIR_TRY(inTransaction && !lacksKey ? startTransaction(moves) : moveStepByStep(moves));
    }
    WEIR_TRY(advanceUntil(inTransaction && m_route.receiver().available() > 0 ? 1 : 0));
    return m_progress.save();
}

Result<> Mover::sendSaved(std::span<Item *const> items)
{
    constexpr std::size_t batchBytes = 8 << 20;
    while (!items.empty()) {
        std::vector<Picked> saved;
        for (std::size_t bytes = 0; !items.empty() && bytes < batchBytes;
             items = items.subspan(1)) {
            WEIR_ASSIGN(Message letter,
                        m_progress.journal().copyOf(m_progress.job(), *items.front()));
            bytes += letter.size();
            saved.push_back({items.front(), std::move(letter)});
        }
        WEIR_TRY(m_route.connection().awaitBudget());
        WEIR_TRY(move(std::move(saved)));
    }
    return {};
}

Result<> Mover::addWithdrawals(const std::vector<Picked *> &letters)
{
    m_parts.withdrawals.clear();
    for (const Picked *picked : letters)
        WEIR_TRY(addWithdrawal(m_parts.withdrawals, picked->letter, *picked->item, m_request));
    return {};
}

Result<> Mover::withdraw(const std::vector<Picked *> &letters)
{
    WEIR_TRY(addWithdrawals(letters));
    return m_parts.withdrawals.send();
}

// The notices come first, as a copy may go into the same input.
Result<> Mover::startTransaction(Moves moves)
{
    WEIR_TRY(addWithdrawals(lettersOf(moves)));
    WEIR_ASSIGN(std::vector<Outgoing> notices, m_parts.withdrawals.take());
    if (moves.size() > 1
        && moves.size() + notices.size() > dialect::limit::messagesPerTransaction) {
        WEIR_TRY(startTransaction(moves.first(moves.size() / 2)));
        return startTransaction(moves.subspan(moves.size() / 2));
    }
    WEIR_TRY(advanceUntil(1));
    m_inTransaction = true;
    Batcher::Batch &batch = m_batcher.open(dialect::Partition::of(letterOf(moves.front())->letter));
    batch.moves.push_back({.outputs = std::move(notices)});
    std::ranges::move(moves, std::back_inserter(batch.moves));
    batch.isFilled = true;
    return {};
}

// The stages are told before, in case this never gets further, and again afterwards, in case a feed
// has passed in between.
Result<> Mover::moveStepByStep(Moves moves)
{
    WEIR_TRY(catchUp());
    if (m_request.sends())
        WEIR_TRY(withdraw(lettersOf(moves)));
    for (Picked *picked : lettersOf(moves)) {
        const Message *copy = m_request.removes() ? &picked->letter : nullptr;
        if (!m_request.sends())
            m_progress.mark(*picked->item, State::InFlight, {}, copy);
        else if (picked->item->state != State::Sent)
            m_progress.mark(*picked->item, State::Waiting,
                            mayHaveBeenSent(*picked->item) ? repeatNote : unansweredNote, copy);
    }
    WEIR_TRY(m_progress.save(true));
    m_inTransaction = false;
    Batcher::Batch &batch = m_batcher.open({}, false);
    std::ranges::move(moves, std::back_inserter(batch.moves));
    batch.isFilled = true;
    return catchUp();
}

Result<> Mover::advanceUntil(std::size_t batchesLeft)
{
    while (m_batcher.batches() > batchesLeft) {
        const Result<> advanced = m_route.connection()
                                      .waitUntil([this] { return m_batcher.canAdvance(); })
                                      .and_then([this] { return m_batcher.advance(); });
        std::vector<Move> finished = m_batcher.takeFinished();
        const Result<> noted = noteFinished(finished);
        if (!advanced)
            return accountForLeftovers(advanced.error());
        WEIR_TRY(noted);
    }
    return {};
}

Result<> Mover::noteStep(bus::Step step, Batcher::Batch &batch)
{
    // Nothing counts before the commit, so the bus and the disk can work at the same time.
    if (step == bus::Step::Sent && batch.inTransaction) {
        for (Picked *picked : lettersOf(batch.moves))
            m_progress.mark(*picked->item, State::InFlight,
                            mayHaveBeenSent(*picked->item) ? repeatNote : "", &picked->letter);
        WEIR_TRY(m_progress.save());
    }
    if (step == bus::Step::Acknowledged && !batch.inTransaction)
        WEIR_TRY(noteAccepted(batch.moves));
    return m_parts.observer ? m_parts.observer(step) : Result<>();
}

// An error that may be about the transaction ends it. Step by step, the bus's answers then say
// which message it objects to, if any.
Result<Batcher::Remedy> Mover::remedyFor(const Move &move, const Batcher::Refusal &refusal) const
{
    using Of = Batcher::Refusal::Of;
    const bool mayBeAboutTransaction =
        !move.lock || refusal.of == Of::Removal
        || (refusal.of == Of::Link && bus::isAboutTheMessage(refusal.error));
    if (!isVerdict(refusal.error) || (m_inTransaction && mayBeAboutTransaction))
        return Failure(refusal.error);
    return Batcher::Remedy::LeaveOut;
}

Result<> Mover::noteAccepted(Moves moves)
{
    if (!m_request.removes())
        WEIR_TRY(withdraw(lettersOf(moves)));
    for (Move &move : moves) {
        if (!move.outputs.empty())
            m_progress.mark(*letterOf(move)->item, m_request.removes() ? State::Sent : State::Done);
    }
    WEIR_TRY(m_progress.save(true));
    return m_request.removes() ? withdraw(lettersOf(moves)) : Result<>();
}

Result<> Mover::noteFinished(Moves moves)
{
    // Where no settlement is confirmed, a round trip proves them.
    if (!moves.empty() && moves.back().lock && !m_route.connection().capabilities().locks)
        WEIR_TRY(bus::ping(m_route.receiver()));
    Result<> outcome;
    for (Move &move : moves) {
        const Picked *picked = letterOf(move);
        if (picked && move.state == Move::State::Untouched && !move.result) {
            leaveInQueue(*picked, move.result.error());
            continue;
        }
        if (picked && picked->deferredIn && move.state == Move::State::Gone)
            move.result =
                picked->deferredIn->settle(picked->tag, bus::Management::Disposition::Completed);
        if (!move.result)
            outcome = move.result;
        if (!picked || !move.result || move.state != Move::State::Gone || !picked->item->isOpen())
            continue;
        m_progress.job().usedTransactions = m_progress.job().usedTransactions || m_inTransaction;
        m_progress.mark(*picked->item, State::Done);
        if (move.lock)
            m_route.receiver().forget(*move.lock);
    }
    return outcome;
}

void Mover::leaveInQueue(const Picked &picked, const Error &refusal)
{
    picked.item->newId.clear();
    m_progress.mark(*picked.item, State::Failed, refusal.message);
    if (picked.deferredIn) // Or its lock runs out. An abandon would count as a delivery.
        std::ignore =
            picked.deferredIn->settle(picked.tag, bus::Management::Disposition::DeferredAgain);
    else if (picked.lock)
        m_route.receiver().park(*picked.lock);
}

Result<> Mover::accountForLeftovers(const Error &failure)
{
    const std::optional<Error> &setback = m_route.connection().setback();
    const Error &cause = setback && dialect::objectsToTransactions(*setback) ? *setback : failure;
    const bool endsTransactions = m_inTransaction && isVerdict(cause);
    std::vector<Move> moves = m_batcher.takeUnfinished();
    std::ignore = noteFinished(moves);
    std::vector<Move> accepted;
    for (Move &move : moves) {
        const Picked *picked = letterOf(move);
        if (!picked || move.outputs.empty())
            continue;
        Item &item = *picked->item;
        if (move.state == Move::State::Sent && item.state == State::Waiting) {
            accepted.push_back(std::move(move));
        } else if (move.state == Move::State::Untouched && !m_inTransaction) {
            m_progress.mark(item, State::Waiting, item.note == repeatNote ? unansweredNote : "");
        } else if (move.state == Move::State::Untouched && endsTransactions) {
            m_progress.mark(item, State::Waiting);
            // A refused settlement has ended the delivery, but not its lock.
            if (m_route.receiver().deliveryTag(*move.lock).empty()
                && m_route.connection().capabilities().locks)
                std::ignore = m_route.receiver().management().settle(
                    picked->tag, bus::Management::Disposition::Abandoned);
        }
    }
    WEIR_TRY(noteAccepted(accepted));
    if (!endsTransactions)
        return Failure(failure);
    m_parts.mayUseTransactions = m_progress.job().usedTransactions = false;
    m_progress.job().note =
        "The bus refused a transaction, so the job went on without. " + cause.message;
    return fail(ErrorKind::Transient, "{}", cause.message);
}

} // namespace weir::deadletters
