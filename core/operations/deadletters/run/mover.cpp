#include "core/operations/deadletters/run/mover.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/queue_queries.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using namespace std::chrono_literals;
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

/// Those that have yet to be removed, now that the bus has their copies.
std::vector<Picked *> acceptedOf(std::span<Move> moves)
{
    std::vector<Picked *> letters;
    for (Move &move : moves) {
        Picked *letter = letterOf(move);
        if (letter && letter->isOnlySent && move.state >= Move::State::Sent)
            letters.push_back(letter);
    }
    return letters;
}

} // namespace

// A commit that overtook a refused one would change the order of the copies, so each is awaited.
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
    WEIR_ASSIGN(Message copy, m_copier.copyOf(picked.letter, picked.item));
    WEIR_ASSIGN(const workspace::Reach reach,
                m_parts.routing.follow(picked.item.destination, copy));
    if (!reach.obstacle.empty())
        return fail(ErrorKind::Refused, "{}", reach.obstacle);
    if (!reach.extras.empty() && !m_request.acceptsExtraRecipients)
        return fail(ErrorKind::Refused, "{} would now get a copy too.", joined(reach.extras, ", "));
    return copy;
}

Result<> Mover::move(std::vector<Picked> letters)
{
    WEIR_TRY(advance([] { return true; })); // So that the bus has work meanwhile.
    const bool inTransaction =
        m_route.hasTransactions() && std::ranges::none_of(letters, [](const Picked &picked) {
            return !picked.lock || picked.item.state == State::Sent;
        });
    std::map<std::optional<dialect::Partition>, std::vector<Move>> groups;
    for (Picked &picked : letters) {
        std::vector<Outgoing> outputs;
        if (m_request.sends() && picked.item.state != State::Sent) {
            Result<Message> copy = deliverableCopyOf(picked);
            if (!copy && !isVerdict(copy.error()))
                return Failure(copy.error());
            if (!copy) {
                leaveInQueue(picked, copy.error());
                continue;
            }
            picked.item.newId = copy->field(Message::Field::MessageId).toText();
            outputs.push_back(
                {m_parts.routing.entranceOf(picked.item.destination), std::move(*copy)});
        }
        std::vector<Move> &group =
            groups[inTransaction ? dialect::Partition::of(picked.letter) : std::nullopt];
        group.reserve(letters.size()); // Growing would copy the messages.
        group.push_back({picked.lock, std::move(outputs), std::move(picked)});
    }
    for (auto &[partition, moves] : groups) {
        const bool lacksKey = partition && partition->key.empty();
        if (lacksKey)
            m_progress.job().note = "Letters without a partition key cannot share a transaction "
                                    "with their copies, so they moved without one.";
        if (m_inTransaction != (inTransaction && !lacksKey)) {
            WEIR_TRY(catchUp());
            m_inTransaction = !m_inTransaction;
        }
        WEIR_TRY(m_inTransaction ? startTransaction(moves) : startStepByStep(moves));
    }
    return groups.empty() ? m_progress.save() : Result<>();
}

Result<> Mover::sendSaved(std::span<Item> items)
{
    constexpr std::size_t batchBytes = 8 << 20;
    while (!items.empty()) {
        WEIR_TRY(awaitRoom());
        std::vector<Picked> saved;
        for (std::size_t bytes = 0; !items.empty() && bytes < batchBytes;
             items = items.subspan(1)) {
            WEIR_ASSIGN(Message letter,
                        m_progress.journal().copyOf(m_progress.job(), items.front()));
            bytes += letter.size();
            saved.push_back({std::move(items.front()), std::move(letter)});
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
        WEIR_TRY(addWithdrawal(m_parts.withdrawals, picked->letter, picked->item, m_request));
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
    const std::vector<Picked *> letters = lettersOf(moves);
    WEIR_TRY(addWithdrawals(letters));
    WEIR_ASSIGN(std::vector<Outgoing> notices, m_parts.withdrawals.take());
    if (moves.size() > 1
        && moves.size() + notices.size() > dialect::limit::messagesPerTransaction) {
        WEIR_TRY(startTransaction(moves.first(moves.size() / 2)));
        return startTransaction(moves.subspan(moves.size() / 2));
    }
    WEIR_TRY(awaitRoom());
    for (Picked *picked : letters)
        m_progress.mark(picked->item, State::InFlight,
                        mayHaveBeenSent(picked->item) ? repeatNote : "", &picked->letter);
    Batcher::Batch &batch = m_batcher.open(dialect::Partition::of(letters.front()->letter));
    batch.moves.push_back({.outputs = std::move(notices)});
    launch(batch, moves);
    return {};
}

// The stages are told before, in case this never gets further, and again after the copies, in case
// a feed has passed in between.
Result<> Mover::startStepByStep(Moves moves)
{
    WEIR_TRY(awaitRoom());
    WEIR_TRY(withdraw(lettersOf(moves)));
    for (Move &move : moves) {
        Picked &picked = *letterOf(move);
        const Message *copy = m_request.removes() ? &picked.letter : nullptr;
        picked.isOnlySent = m_request.sends();
        if (picked.isOnlySent)
            move.lock.reset();
        if (!m_request.sends())
            m_progress.mark(picked.item, State::InFlight, {}, copy);
        else if (picked.item.state != State::Sent)
            m_progress.mark(picked.item, State::Waiting,
                            mayHaveBeenSent(picked.item) ? repeatNote : unansweredNote, copy);
    }
    launch(m_batcher.open({}, false), moves);
    return {};
}

void Mover::startRemoval(const std::vector<Picked *> &letters)
{
    std::vector<Move> moves;
    moves.reserve(letters.size());
    for (Picked *picked : letters) {
        picked->isOnlySent = false;
        picked->letter = {};
        moves.push_back({picked->lock, {}, std::move(*picked)});
    }
    launch(m_batcher.open({}, false), moves);
}

// The batcher leaves a batch alone until it counts as filled, which is when the disk has it.
void Mover::launch(Batcher::Batch &batch, Moves moves)
{
    Flight flight{&batch, m_progress.startSaving(true), moves.size()};
    batch.moves.reserve(batch.moves.size() + moves.size());
    for (Move &move : moves) {
        flight.bytes += letterOf(move)->letter.size();
        batch.moves.push_back(std::move(move));
    }
    m_flights.push_back(std::move(flight));
}

Result<> Mover::releaseSaved()
{
    for (const Flight &flight : m_flights) {
        if (!flight.saved.ready())
            break;
        WEIR_TRY(flight.saved.result());
        flight.batch->isFilled = true;
    }
    return {};
}

// Within a budget, more at once would only come as a burst.
bool Mover::hasRoom() const
{
    constexpr std::size_t mostBytes = 8 << 20;
    const bool isBudgeted = m_route.connection().budget().rate() > 0;
    const std::size_t mostBatches = !isBudgeted ? 4 : m_inTransaction ? 2 : 1;
    std::size_t bytes = 0;
    for (const Flight &flight : m_flights)
        bytes += flight.bytes;
    return m_flights.size() < mostBatches && bytes < mostBytes;
}

std::size_t Mover::lettersUnderWay() const
{
    std::size_t letters = 0;
    for (const Flight &flight : m_flights)
        letters += flight.letters;
    return letters;
}

Result<> Mover::awaitRoom()
{
    while (!hasRoom())
        WEIR_TRY(advance([] { return false; }));
    return {};
}

Result<> Mover::catchUp()
{
    while (!isIdle())
        WEIR_TRY(advance([] { return false; }));
    WEIR_TRY(proveRemovals());
    return m_progress.save();
}

Result<> Mover::advance(const std::function<bool()> &wakes)
{
    constexpr std::size_t mostUnproven = 10'000;
    Result<> outcome =
        m_route.connection()
            .waitUntil([&] { return !releaseSaved() || wakes() || m_batcher.canAdvance(); })
            .and_then([this] { return releaseSaved(); })
            .and_then([this] { return m_batcher.advance(); });
    m_flights.erase(m_flights.begin(), m_flights.end() - std::ptrdiff_t(m_batcher.batches()));
    std::vector<Move> finished = m_batcher.takeFinished();
    const std::vector<Picked *> accepted = acceptedOf(finished);
    for (const Result<> &noted : {noteFinished(finished), noteAccepted(accepted)})
        outcome = outcome ? noted : outcome;
    if (outcome && !accepted.empty() && m_request.removes())
        startRemoval(accepted);
    if (outcome && (m_unproven.size() >= mostUnproven || SteadyClock::now() >= m_provenAt + 1s))
        outcome = proveRemovals();
    return outcome ? outcome : accountForLeftovers(outcome.error());
}

// Of the two batches that a letter may pass in, each stands for half of the steps.
Result<> Mover::noteStep(bus::Step step, Batcher::Batch &batch) const
{
    const bool isHalf = !batch.inTransaction && m_request.action == Action::Replay;
    const bool isFirstHalf =
        isHalf && (batch.moves.empty() || letterOf(batch.moves.front())->isOnlySent);
    if (!m_parts.observer || (isHalf && isFirstHalf != (step <= bus::Step::Acknowledged)))
        return {};
    return m_parts.observer(step);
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

Result<> Mover::noteAccepted(const std::vector<Picked *> &letters)
{
    if (letters.empty())
        return {};
    if (!m_request.removes())
        WEIR_TRY(withdraw(letters));
    for (Picked *picked : letters)
        m_progress.mark(picked->item, m_request.removes() ? State::Sent : State::Done);
    m_progress.startSaving(true);
    return m_request.removes() ? withdraw(letters) : Result<>();
}

Result<> Mover::noteFinished(Moves moves)
{
    Result<> outcome;
    for (Move &move : moves) {
        Picked *picked = letterOf(move);
        if (picked && move.state == Move::State::Untouched && !move.result) {
            leaveInQueue(*picked, move.result.error());
            continue;
        }
        const bool isGone = picked && !picked->isOnlySent && move.state == Move::State::Gone;
        if (isGone && picked->deferredIn)
            move.result =
                picked->deferredIn->settle(picked->tag, bus::Management::Disposition::Completed);
        if (!move.result)
            outcome = move.result;
        if (!isGone || !move.result)
            continue;
        m_progress.job().usedTransactions = m_progress.job().usedTransactions || m_inTransaction;
        if (move.lock && !m_route.connection().capabilities().locks)
            m_unproven.push_back(std::move(picked->item));
        else
            m_progress.mark(picked->item, State::Done);
        if (move.lock)
            m_route.receiver().forget(*move.lock);
    }
    return outcome;
}

// Where no settlement is confirmed, a round trip proves all before it.
Result<> Mover::proveRemovals()
{
    std::vector<Item> removed = std::exchange(m_unproven, {});
    if (!removed.empty())
        WEIR_TRY(bus::ping(m_route.receiver()));
    for (Item &item : removed)
        m_progress.mark(item, State::Done);
    m_provenAt = SteadyClock::now();
    return {};
}

void Mover::leaveInQueue(Picked &picked, const Error &refusal)
{
    picked.item.newId.clear();
    m_progress.mark(picked.item, State::Failed, refusal.message);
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
    // Each answer that still comes spares a copy from being sent twice.
    const auto isAnswered = [](const Flight &flight) {
        return std::ranges::all_of(flight.batch->moves, bus::allReady, &Move::sends);
    };
    if (!m_inTransaction)
        std::ignore = m_route.connection().waitFor(
            [&] { return std::ranges::all_of(m_flights, isAnswered); }, 3s);
    m_flights.clear();
    std::vector<Move> moves = m_batcher.takeUnfinished();
    std::ignore = noteFinished(moves);
    std::ignore = proveRemovals();
    for (Move &move : moves) {
        Picked *picked = letterOf(move);
        if (!picked || move.outputs.empty() || move.state != Move::State::Untouched)
            continue;
        Item &item = picked->item;
        if (!m_inTransaction) {
            m_progress.mark(item, State::Waiting, item.note == repeatNote ? unansweredNote : "");
        } else if (endsTransactions) {
            m_progress.mark(item, State::Waiting);
            // A refused settlement has ended the delivery, but not its lock.
            if (m_route.receiver().deliveryTag(*move.lock).empty()
                && m_route.connection().capabilities().locks)
                std::ignore = m_route.receiver().management().settle(
                    picked->tag, bus::Management::Disposition::Abandoned);
        }
    }
    WEIR_TRY(noteAccepted(acceptedOf(moves)));
    if (!endsTransactions)
        return Failure(failure);
    m_parts.mayUseTransactions = m_progress.job().usedTransactions = false;
    m_progress.job().note =
        "The bus refused a transaction, so the job went on without. " + cause.message;
    return fail(ErrorKind::Transient, "{}", cause.message);
}

} // namespace weir::deadletters
