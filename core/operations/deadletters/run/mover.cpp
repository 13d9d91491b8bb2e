#include "core/operations/deadletters/run/mover.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/queue_queries.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using State = Item::State;

/// The bus has said no to this message, and would again. The end of a connection says nothing of
/// what it had done by then, whatever reason comes with it.
bool isVerdict(const Error &error, const bus::Connection &connection)
{
    return !mayPass(error) && error.kind != ErrorKind::Cancelled && connection.isOpen();
}

bool mayHaveBeenSent(const Item &item)
{
    return item.note == unansweredNote || item.note == repeatNote;
}

std::vector<Picked *> addressesOf(std::vector<Picked> &batch)
{
    std::vector<Picked *> addresses;
    addresses.reserve(batch.size());
    for (Picked &picked : batch)
        addresses.push_back(&picked);
    return addresses;
}

template<typename Sendings>
std::vector<bus::Answer> answersOf(const Sendings &sendings)
{
    std::vector<bus::Answer> answers;
    answers.reserve(sendings.size());
    for (const auto &sending : sendings)
        answers.push_back(sending.answer);
    return answers;
}

Result<> awaitAll(bus::Connection &connection, const std::vector<bus::Answer> &answers)
{
    return connection.waitUntil([&answers] { return bus::allReady(answers); });
}

template<typename Sendings>
bool objectsToTheTransaction(const Sendings &sendings)
{
    return std::ranges::any_of(sendings, [](const auto &sending) {
        const auto &answer = sending.answer.result();
        return !answer
               && (sending.isAttachRefused
                   || (sending.sender && dialect::objectsToTransactions(answer.error())));
    });
}

/// A refusal that ends the link fails its neighbours too, so that none of them can be blamed.
template<typename Sendings>
bool hidesTheCulprit(const Sendings &sendings)
{
    return sendings.size() > 1 && std::ranges::any_of(sendings, [](const auto &sending) {
               return sending.sender && !sending.sender->health();
           });
}

} // namespace

Result<> Mover::move(bus::Route &route, std::vector<Picked> batch)
{
    const Batch all = addressesOf(batch);
    const bool inTransaction =
        route.hasTransactions() && std::ranges::none_of(batch, [](const Picked &picked) {
            return picked.isDeferred || picked.item->state == State::Sent;
        });
    const Result<> outcome =
        inTransaction ? moveByPartition(route, all) : moveStepByStep(route, all);
    for (const Picked &picked : batch) {
        if (picked.item->state != State::Failed)
            continue;
        if (picked.isDeferred)
            std::ignore = route.receiver().management().settle(
                picked.tag, bus::Management::Disposition::Abandoned); // Or it runs out.
        else
            route.receiver().park(picked.lock);
    }
    WEIR_TRY(m_progress.save());
    return outcome;
}

Result<> Mover::moveByPartition(bus::Route &route, const Batch &batch)
{
    if (!dialect::Partition::of(batch.front()->letter))
        return moveInTransaction(route, batch);
    std::map<dialect::Partition, Batch> groups;
    for (Picked *picked : batch)
        groups[dialect::Partition::of(picked->letter).value_or(dialect::Partition())].push_back(
            picked);
    for (const auto &[partition, group] : groups) {
        if (!partition.key.empty()) {
            WEIR_TRY(moveInTransaction(route, group));
            continue;
        }
        m_progress.job().note = "Letters without a partition key cannot share a transaction with "
                                "their copies, so they moved without one.";
        WEIR_TRY(moveStepByStep(route, group));
    }
    return {};
}

// The rules may have changed since the preview, and the bus accepts a message that nobody gets.
Result<Message> Mover::deliverableCopyOf(const Picked &picked)
{
    WEIR_ASSIGN(Message copy, m_copier.copyOf(picked.letter, *picked.item));
    if (const auto partition = dialect::Partition::of(picked.letter))
        partition->sendThrough(copy);
    WEIR_ASSIGN(const workspace::Reach reach, m_routing.follow(picked.item->destination, copy));
    if (!reach.obstacle.empty())
        return fail(ErrorKind::Refused, "{}", reach.obstacle);
    if (!reach.extras.empty() && !m_progress.job().request.acceptsExtraRecipients)
        return fail(ErrorKind::Refused, "{} would now get a copy too.", joined(reach.extras, ", "));
    return copy;
}

std::vector<Mover::Sending> Mover::send(const Batch &batch, const SenderSource &senderTo,
                                        const std::string &transaction)
{

    std::map<std::string, Result<bus::Sender *>> senders;
    for (const Picked *picked : batch) {
        const std::string entity = m_routing.entranceOf(picked->item->destination);
        if (!senders.contains(entity))
            senders.emplace(entity, senderTo(entity));
    }
    std::vector<Sending> sendings;
    for (Picked *picked : batch) {
        const auto &sender = senders.at(m_routing.entranceOf(picked->item->destination));
        const Result<Message> copy = deliverableCopyOf(*picked);
        const Result<> fits = !sender ? Failure(sender.error())
                              : !copy ? Failure(copy.error())
                                      : (*sender)->fits(*copy);
        if (!fits) {
            sendings.push_back({picked, nullptr, bus::Answer::of(Failure(fits.error())),
                                !sender && bus::isAboutTheMessage(sender.error())});
            continue;
        }
        picked->item->newId = copy->field(Message::Field::MessageId).toText();
        sendings.push_back({picked, *sender, (*sender)->send(*copy, transaction)});
    }
    return sendings;
}

Result<> Mover::addWithdrawals(const Batch &batch)
{
    m_withdrawals.clear();
    for (const Picked *picked : batch)
        WEIR_TRY(
            addWithdrawal(m_withdrawals, picked->letter, *picked->item, m_progress.job().request));
    return {};
}

Result<> Mover::withdraw(const Batch &batch)
{
    WEIR_TRY(addWithdrawals(batch));
    return m_withdrawals.send();
}

Result<> Mover::withdraw(Item &item, const Message &letter)
{
    Picked picked{&item, letter};
    return withdraw({&picked});
}

// The notices come first, as a copy may go into the same input. Unless all were accepted, the batch
// is left empty, and what could be moved has been in transactions of its own.
Result<> Mover::sendInTransaction(bus::Route &route, Batch &batch, const std::string &transaction,
                                  std::vector<keys::Withdrawals::Notice> notices)
{
    bus::Connection &connection = route.connection();
    std::vector<bus::Answer> told;
    for (keys::Withdrawals::Notice &notice : notices) {
        if (const auto partition = dialect::Partition::of(batch.front()->letter))
            partition->sendThrough(notice.message);
        const Result<bus::Sender *> sender = route.senderTo(notice.entrance);
        told.push_back(sender ? (*sender)->send(notice.message, transaction)
                              : bus::Answer::of(Failure(sender.error())));
    }
    const std::vector<Sending> sendings = send(
        batch, [&route](const auto &entity) { return route.senderTo(entity); }, transaction);
    connection.flush();
    // Nothing counts before the commit, so the bus and the disk can work at the same time.
    for (Picked *picked : batch)
        m_progress.mark(*picked->item, State::InFlight,
                        mayHaveBeenSent(*picked->item) ? repeatNote : "", &picked->letter);
    WEIR_TRY(m_progress.save());
    WEIR_TRY(awaitAll(connection, told));
    WEIR_TRY(awaitAll(connection, answersOf(sendings)));
    if (const Result<> allTold = bus::firstFailure(told); !allTold)
        return giveUpTransactions(route, batch, allTold.error());
    const Result<> sent = bus::firstFailure(answersOf(sendings));
    if (sent)
        return {};
    if (!isVerdict(sent.error(), connection) || objectsToTheTransaction(sendings))
        return giveUpTransactions(route, batch, sent.error());

    WEIR_TRY(connection.await(route.rollBack(transaction)));
    Batch rest = std::exchange(batch, {});
    if (hidesTheCulprit(sendings)) {
        for (Picked *picked : rest)
            WEIR_TRY(moveInTransaction(route, {picked}));
        return {};
    }
    for (const Sending &sending : sendings) {
        if (const auto &answer = sending.answer.result();
            !answer && isVerdict(answer.error(), connection))
            m_progress.mark(*sending.picked->item, State::Failed, answer.error().message);
    }
    std::erase_if(rest, [](const Picked *picked) { return !picked->item->isOpen(); });
    return rest.empty() ? Result<>() : moveInTransaction(route, std::move(rest));
}

Result<> Mover::moveInTransaction(bus::Route &route, Batch batch)
{
    bus::Connection &connection = route.connection();
    WEIR_TRY(addWithdrawals(batch));
    WEIR_ASSIGN(auto notices, m_withdrawals.take());
    if (batch.size() > 1
        && batch.size() + notices.size() > dialect::limit::messagesPerTransaction) {
        const auto middle = batch.begin() + std::ssize(batch) / 2;
        WEIR_TRY(moveInTransaction(route, {batch.begin(), middle}));
        return moveInTransaction(route, {middle, batch.end()});
    }
    const Result<std::string> transaction = connection.await(
        m_nextTransaction ? *std::exchange(m_nextTransaction, std::nullopt) : route.declare());
    if (!transaction)
        return giveUpTransactions(route, batch, transaction.error());
    WEIR_TRY(sendInTransaction(route, batch, *transaction, std::move(notices)));
    if (batch.empty())
        return {};

    std::vector<bus::Answer> removals;
    for (const Picked *picked : batch)
        removals.push_back(
            route.receiver().settle(picked->lock, bus::settlement::complete(), *transaction));
    WEIR_TRY(awaitAll(connection, removals));
    if (const Result<> removed = bus::firstFailure(removals); !removed)
        return giveUpTransactions(route, batch, removed.error());
    WEIR_TRY(catchUp(route)); // Commits keep their order only if each waits for the one before.

    const bool hasMoreAtHand = route.receiver().available() > 0;
    if (hasMoreAtHand)
        m_nextTransaction = route.declare();
    m_commit = Commit{route.commit(*transaction)};
    for (const Picked *picked : batch)
        m_commit->batch.push_back({picked->item, {}, picked->lock, picked->tag});
    connection.flush();
    return hasMoreAtHand ? Result<>() : catchUp(route);
}

Result<> Mover::catchUp(bus::Route &route)
{
    std::optional<Commit> commit = std::exchange(m_commit, std::nullopt);
    if (!commit)
        return {};
    if (const auto unused = std::exchange(m_nextTransaction, std::nullopt)) {
        if (const Result<std::string> id = route.connection().await(*unused))
            route.rollBack(*id);
    }
    const Batch batch = addressesOf(commit->batch);
    if (const auto committed = route.connection().await(commit->answer); !committed)
        return giveUpTransactions(route, batch, committed.error());
    m_progress.job().usedTransactions = true;
    for (Picked *picked : batch) {
        route.receiver().forget(picked->lock);
        m_progress.mark(*picked->item, State::Done);
    }
    return {};
}

// Step by step, the bus's answers say which message it objects to, if any.
Result<> Mover::giveUpTransactions(bus::Route &route, const Batch &batch, const Error &refusal)
{
    if (!isVerdict(refusal, route.connection()))
        return Failure(refusal);
    m_mayUseTransactions = false;
    m_progress.job().usedTransactions = false;
    m_progress.job().note =
        "The bus refused a transaction, so the job went on without. " + refusal.message;
    for (const Picked *picked : batch) {
        m_progress.mark(*picked->item, State::Waiting);
        // A refused settlement has ended the delivery, but not its lock.
        if (route.receiver().deliveryTag(picked->lock).empty())
            std::ignore = route.receiver().management().settle(
                picked->tag, bus::Management::Disposition::Abandoned);
    }
    return fail(ErrorKind::Transient, "{}", refusal.message);
}

// The stages are told before, in case this never gets further, and again afterwards, in case a feed
// has passed in between. A removal does that by itself.
Result<> Mover::sendAndAwait(bus::Connection &connection, const Batch &batch,
                             const SenderSource &senderTo)
{
    const bool removes = m_progress.job().request.removes();
    WEIR_TRY(withdraw(batch));
    for (Picked *picked : batch)
        m_progress.mark(*picked->item, State::Waiting,
                        mayHaveBeenSent(*picked->item) ? repeatNote : unansweredNote,
                        removes ? &picked->letter : nullptr);
    WEIR_TRY(m_progress.save(true));
    const std::vector<Sending> sendings = send(batch, senderTo, {});
    Result<> outcome = awaitAll(connection, answersOf(sendings));
    if (outcome && !removes)
        outcome = withdraw(batch);
    WEIR_TRY(outcome);

    const bool isUnclear = hidesTheCulprit(sendings);
    Batch again;
    for (const Sending &sending : sendings) {
        Item &item = *sending.picked->item;
        const auto &answer = sending.answer.result();
        if (answer) {
            m_progress.mark(item, removes ? State::Sent : State::Done);
            continue;
        }
        if (connection.isOpen()) // Then the answer is a no.
            m_progress.mark(item, State::Waiting, item.note == repeatNote ? unansweredNote : "");
        if (!isVerdict(answer.error(), connection))
            outcome = Failure(answer.error());
        else if (isUnclear)
            again.push_back(sending.picked);
        else
            m_progress.mark(item, State::Failed, answer.error().message);
    }
    WEIR_TRY(m_progress.save(true));
    WEIR_TRY(outcome);
    for (Picked *picked : again)
        WEIR_TRY(sendAndAwait(connection, {picked}, senderTo));
    return {};
}

Result<> Mover::moveStepByStep(bus::Route &route, const Batch &batch)
{
    WEIR_TRY(catchUp(route));
    const bool sends = m_progress.job().request.sends();
    Batch unsent;
    for (Picked *picked : batch) {
        if (picked->item->state == State::Sent)
            continue;
        if (!sends)
            m_progress.mark(*picked->item, State::InFlight, {}, &picked->letter);
        unsent.push_back(picked);
    }
    WEIR_TRY(m_progress.save());
    if (sends)
        WEIR_TRY(sendAndAwait(route.connection(), unsent,
                              [&route](const auto &entity) { return route.senderTo(entity); }));
    Batch removable = batch;
    std::erase_if(removable, [](const Picked *picked) { return !picked->item->isOpen(); });
    return remove(route, removable);
}

Result<> Mover::remove(bus::Route &route, const Batch &batch)
{
    WEIR_TRY(withdraw(batch));
    bus::Receiver &receiver = route.receiver();
    std::vector<bus::Answer> answers;
    for (const Picked *picked : batch)
        answers.push_back(
            picked->isDeferred
                ? bus::Answer::of(receiver.management()
                                      .settle(picked->tag, bus::Management::Disposition::Completed)
                                      .map([] { return std::string(); }))
                : receiver.settle(picked->lock, bus::settlement::complete()));
    WEIR_TRY(awaitAll(route.connection(), answers));
    if (!route.connection().capabilities().locks)
        WEIR_TRY(bus::ping(receiver));
    for (std::size_t i = 0; i < batch.size(); ++i) {
        if (answers[i].result())
            m_progress.mark(*batch[i]->item, State::Done);
    }
    return bus::firstFailure(answers);
}

Result<> Mover::sendSaved(bus::Connection &connection, std::span<Item *const> items)
{
    std::map<std::string, std::unique_ptr<bus::Sender>> senders;
    const auto senderTo = [&](const std::string &entity) -> Result<bus::Sender *> {
        std::unique_ptr<bus::Sender> &sender = senders[entity];
        if (!sender || !sender->health()) {
            WEIR_ASSIGN(sender, bus::Sender::open(connection, entity));
        }
        return sender.get();
    };
    constexpr std::size_t batchBytes = 8 << 20;
    while (!items.empty()) {
        std::deque<Picked> saved;
        Batch batch;
        for (std::size_t bytes = 0; !items.empty() && bytes < batchBytes;
             items = items.subspan(1)) {
            WEIR_ASSIGN(Message letter,
                        m_progress.journal().copyOf(m_progress.job(), *items.front()));
            bytes += letter.size();
            batch.push_back(&saved.emplace_back(Picked{items.front(), std::move(letter)}));
        }
        WEIR_TRY(connection.awaitBudget());
        WEIR_TRY(sendAndAwait(connection, batch, senderTo));
    }
    return {};
}

} // namespace weir::deadletters
