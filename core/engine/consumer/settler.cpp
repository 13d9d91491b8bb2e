#include "core/engine/consumer/settler.h"

#include "core/bus/dialect/names.h"

#include <algorithm>

namespace weir::consumer {
namespace {

using bus::Answer;

constexpr std::size_t batchesInFlight = 4;
constexpr std::chrono::minutes timeout(1);

} // namespace

bool Settler::Batch::hasEndedPhase() const
{
    return transaction.ready() && discharge.ready()
           && std::all_of(members.rbegin(), members.rend(),
                          [](const Member &member) { return bus::allReady(member.answers); });
}

void Settler::add(DeliveryPointer delivery, amqp::Outcome outcome)
{
    ++m_size;
    if (!delivery->effects.outputs.empty())
        return m_waiting.push_back({std::move(delivery)});
    const Answer answer = m_route.receiver().settle(delivery->lock, std::move(outcome));
    m_plain.push_back({std::move(delivery), {answer}});
}

bool Settler::canStart() const
{
    return !m_waiting.empty() && m_batches.size() < batchesInFlight;
}

bool Settler::canAdvance() const
{
    const Batch *ahead = nullptr;
    for (const Batch &batch : m_batches) {
        if ((!ahead || ahead->phase > batch.phase) && batch.hasEndedPhase())
            return true;
        ahead = &batch;
    }
    return canStart() || (!m_plain.empty() && bus::allReady(m_plain.front().answers));
}

Result<> Settler::advance()
{
    // With a broken route every answer is a failure, and says nothing about what the bus did.
    WEIR_TRY(m_route.health());
    for (; !m_plain.empty() && bus::allReady(m_plain.front().answers); m_plain.pop_front())
        report(std::move(m_plain.front().delivery), bus::firstFailure(m_plain.front().answers));

    // No batch overtakes another, so outputs keep the order in which their handlers finished.
    for (auto batch = m_batches.begin(); batch != m_batches.end();) {
        const bool isFree = batch == m_batches.begin() || std::prev(batch)->phase > batch->phase;
        if (!isFree || !batch->hasEndedPhase()) {
            ++batch;
            continue;
        }
        WEIR_TRY(m_route.health());
        WEIR_ASSIGN(const bool isDone, step(*batch));
        if (isDone)
            batch = m_batches.erase(batch);
    }
    while (canStart())
        start();
    if (!m_batches.empty() && SteadyClock::now() - m_batches.front().began > timeout)
        return fail(ErrorKind::Transient, "The bus did not answer within a minute.");
    return {};
}

// A batch is whatever has finished, so a lone delivery never waits for company.
void Settler::start()
{
    Batch &batch = m_batches.emplace_back();
    batch.transaction = m_route.declare();
    for (std::size_t sends = 0; !m_waiting.empty(); m_waiting.pop_front()) {
        Member &next = m_waiting.front();
        sends += next.delivery->effects.outputs.size();
        if (!batch.members.empty()
            && (sends > dialect::limit::messagesPerTransaction || next.goesAlone
                || batch.members.front().goesAlone
                || next.delivery->partition != batch.members.front().delivery->partition))
            break;
        batch.members.push_back(std::move(next));
    }
}

Result<bool> Settler::step(Batch &batch)
{
    WEIR_TRY(batch.transaction.result());
    if (batch.phase == Batch::Phase::Declaring)
        return send(batch).map([] { return false; });
    if (batch.phase == Batch::Phase::Sending)
        return commit(batch).map([] { return false; });
    conclude(batch);
    return true;
}

Result<> Settler::send(Batch &batch)
{
    const std::string &transaction = *batch.transaction.result();
    batch.phase = Batch::Phase::Sending;
    for (Member &member : batch.members) {
        for (auto &[entity, message] : member.delivery->effects.outputs) {
            const Result<bus::Sender *> sender = m_route.senderTo(entity);
            if (sender)
                m_route.markOutput(**sender, message);
            member.answers.push_back(sender ? (*sender)->send(message, transaction)
                                            : Answer::of(Failure(sender.error())));
        }
        if (m_route.hasTransactions())
            member.answers.push_back(m_route.receiver().settle(
                member.delivery->lock, bus::settlement::complete(), transaction));
    }
    return {};
}

Result<> Settler::commit(Batch &batch)
{
    WEIR_TRY(m_observer(Moment::Acknowledged));
    const auto isAccepted = [](const Member &member) {
        return bool(bus::firstFailure(member.answers));
    };
    const std::string &transaction = *batch.transaction.result();
    if (m_route.hasTransactions() && !std::ranges::all_of(batch.members, isAccepted)) {
        batch.phase = Batch::Phase::RollingBack;
        batch.discharge = m_route.rollBack(transaction);
        return {};
    }
    batch.phase = Batch::Phase::Committing;
    batch.discharge = m_route.commit(transaction);
    for (Member &member : batch.members) {
        if (!m_route.hasTransactions() && isAccepted(member))
            member.answers = {
                m_route.receiver().settle(member.delivery->lock, bus::settlement::complete())};
    }
    m_route.connection().flush();
    return m_observer(Moment::CommitSent);
}

void Settler::conclude(Batch &batch)
{
    const bool isCommitted = batch.phase == Batch::Phase::Committing && batch.discharge.result();
    auto place = m_waiting.begin();
    for (Member &member : batch.members) {
        if (Result<> own = bus::firstFailure(member.answers); !own || isCommitted)
            report(std::move(member.delivery), std::move(own));
        else if (batch.phase == Batch::Phase::Committing && member.goesAlone)
            report(std::move(member.delivery), Failure(batch.discharge.result().error()));
        else // A refused commit does not say whose fault it was, so each then goes alone.
            place = m_waiting.insert(
                        place,
                        {std::move(member.delivery), {}, batch.phase == Batch::Phase::Committing})
                    + 1;
    }
}

void Settler::report(DeliveryPointer delivery, Result<> result)
{
    --m_size;
    m_settled.push_back({std::move(delivery), std::move(result)});
}

Deliveries Settler::inDoubt() const
{
    Deliveries deliveries;
    for (const Member &member : m_plain)
        deliveries.push_back(member.delivery);
    for (const Batch &batch : m_batches) {
        for (std::size_t i = 0; batch.phase == Batch::Phase::Committing && i < batch.members.size();
             ++i)
            deliveries.push_back(batch.members[i].delivery);
    }
    return deliveries;
}

} // namespace weir::consumer
