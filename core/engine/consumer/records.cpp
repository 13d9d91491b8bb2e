#include "core/engine/consumer/records.h"

#include "core/engine/dedupe/feed_mark.h"
#include "core/support/storage/file_lock.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::consumer {
namespace {

constexpr std::size_t mostUnkeyedTurns = 100'000;

bool hasPosition(const Delivery &delivery)
{
    return delivery.isFullState && !delivery.identity;
}

bool hasRow(const DeliveryPointer &delivery)
{
    return hasPosition(*delivery) || (delivery->key && delivery->turn);
}

LastHandled::Entry rowOf(const Delivery &delivery)
{
    if (delivery.turn)
        return {LastHandled::Kind::Turn,
                &*delivery.key,
                {delivery.turn->packed, delivery.identity->sequence}};
    return {LastHandled::Kind::Position,
            &*delivery.key,
            {delivery.position.enqueuedMs, delivery.position.sequence}};
}

bool advancesItsKey(const DeliveryPointer &delivery)
{
    return hasRow(delivery) && delivery->verdict
           && !(delivery->isDuplicate && hasPosition(*delivery));
}

} // namespace

Records::Records(project::ConsumerSettings settings, std::shared_ptr<readmodel::Writer> readModel)
    : m_settings(std::move(settings)), m_validates(m_settings.handler.name == "validate"),
      m_readModel(std::move(readModel))
{}

Records::~Records() = default;

Result<std::unique_ptr<Records>> Records::open(const std::string &path,
                                               project::ConsumerSettings settings,
                                               std::shared_ptr<readmodel::Writer> readModel)
{
    std::unique_ptr<Records> records(new Records(std::move(settings), std::move(readModel)));
    WEIR_ASSIGN(records->m_lock, storage::lockStageState(path));
    WEIR_ASSIGN(records->m_lastHandled, LastHandled::open(path));
    return records;
}

Result<> Records::recall(const Deliveries &deliveries)
{
    std::vector<LastHandled::Entry> entries;
    for (const DeliveryPointer &delivery : deliveries) {
        if (hasRow(delivery))
            entries.push_back(rowOf(*delivery));
    }
    WEIR_ASSIGN(const auto marks, m_lastHandled->find(entries));
    auto mark = marks.begin();
    for (const DeliveryPointer &delivery : deliveries) {
        const std::optional<LastHandled::Mark> last = hasRow(delivery) ? *mark++ : std::nullopt;
        if (delivery->turn)
            countTurn(*delivery, last);
        delivery->isStale = hasPosition(*delivery) && last
                            && dialect::Position{last->first, last->second} > delivery->position;
    }
    return {};
}

void Records::countTurn(Delivery &delivery, const std::optional<LastHandled::Mark> &lastOfKey)
{
    const std::int64_t fingerprint = delivery.identity->sequence;
    const dedupe::Turn first{delivery.turn->packed - delivery.turn->count()};
    if (!delivery.key) {
        if (m_unkeyedTurns.size() >= mostUnkeyedTurns)
            m_unkeyedTurns.clear();
        auto &last = m_unkeyedTurns.try_emplace(first.packed, first, fingerprint).first->second;
        last = {first.following(last.first, last.second != fingerprint), fingerprint};
        delivery.turn = last.first;
    } else if (lastOfKey) {
        delivery.turn = first.following({lastOfKey->first}, lastOfKey->second != fingerprint);
    }
    delivery.identity->enqueuedMs = delivery.turn->count();
}

bool Records::hasAnythingToSave(const DeliveryPointer &delivery) const
{
    return advancesItsKey(delivery) || placeOf(*delivery);
}

Result<> Records::save(const Deliveries &deliveries)
{
    std::vector<readmodel::Update> updates;
    for (const DeliveryPointer &delivery : deliveries) {
        if (std::optional<readmodel::Place> place = placeOf(*delivery))
            updates.push_back({std::move(*place), delivery->position,
                               delivery->message.body().bytes, stepOf(*delivery),
                               std::move(delivery->effects.searchText),
                               delivery->verdict && dedupe::isDeletion(delivery->message)});
    }
    WEIR_TRY(m_readModel->apply(updates));
    std::vector<LastHandled::Entry> entries;
    for (const DeliveryPointer &delivery : deliveries) {
        if (advancesItsKey(delivery))
            entries.push_back(rowOf(*delivery));
    }
    return m_lastHandled->save(entries);
}

// Every step of a document is shown. Other messages come in only to be found, or to be hidden.
std::optional<readmodel::Place> Records::placeOf(const Delivery &delivery) const
{
    if (std::optional<readmodel::Place> document = readmodel::documentPlaceOf(delivery.message))
        return document;
    if (!delivery.effects.searchText && !m_validates)
        return std::nullopt;
    if (delivery.key)
        return readmodel::Place{readmodel::Kind::Record, delivery.key->process, delivery.key->id};
    const std::string id = delivery.message.field(Message::Field::MessageId).toText();
    return readmodel::Place{
        readmodel::Kind::Record, dialect::topLevelEntity(m_settings.from),
        id.empty() ? fmt::format("{}-{}", delivery.position.enqueuedMs, delivery.position.sequence)
                   : id};
}

readmodel::Step Records::stepOf(const Delivery &delivery) const
{
    using readmodel::StepState;
    if (delivery.verdict)
        return {m_settings.name, m_validates, StepState::Done};
    const handlers::HandlerFailure &failure = delivery.verdict.error();
    const bool retries =
        fateAfter(failure.kind, delivery.attempt, m_settings.retry) == handlers::Fate::Retry;
    return {m_settings.name, m_validates, retries ? StepState::Retrying : StepState::Failed,
            textOf(failure)};
}

} // namespace weir::consumer
