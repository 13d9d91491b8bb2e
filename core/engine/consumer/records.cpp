#include "core/engine/consumer/records.h"

#include "core/engine/dedupe/feed_mark.h"
#include "core/support/storage/database.h"
#include "core/support/storage/file_lock.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::consumer {
namespace {

using storage::Database;

constexpr std::array migrations = {R"(
    CREATE TABLE turns (
        process TEXT NOT NULL, key TEXT NOT NULL, turn INTEGER NOT NULL,
        fingerprint INTEGER NOT NULL, handled INTEGER NOT NULL, PRIMARY KEY (process, key))
        WITHOUT ROWID;
)"};
constexpr storage::Format format{.name = "consumer state",
                                 .applicationId = 0x5765436f,
                                 .version = 2,
                                 .schema = R"(
    CREATE TABLE positions (
        process TEXT NOT NULL, key TEXT NOT NULL, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, PRIMARY KEY (process, key)) WITHOUT ROWID;
)",
                                 .migrations = migrations};

// Longer than backends remember an idempotency key.
constexpr std::chrono::days turnsKept(35);
constexpr std::size_t mostUnkeyedTurns = 100'000;

bool hasPosition(const Delivery &delivery)
{
    return delivery.isFullState && !delivery.identity;
}

bool hasRow(const DeliveryPointer &delivery)
{
    return hasPosition(*delivery) || (delivery->key && delivery->turn);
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
    WEIR_ASSIGN(records->m_writing, Database::open(path, format));
    WEIR_ASSIGN(records->m_reading, Database::open(path, format, Database::Check::HeaderOnly));
    return records;
}

Result<> Records::recall(const Deliveries &deliveries)
{
    const auto recallAll = [&] {
        for (const DeliveryPointer &delivery : deliveries) {
            if (delivery->turn)
                countTurn(*delivery);
            delivery->isStale =
                hasPosition(*delivery)
                && m_reading->integer("SELECT (enqueued, sequence) > (?, ?) FROM "
                                      "positions WHERE process = ? AND key = ?",
                                      delivery->position.enqueuedMs, delivery->position.sequence,
                                      delivery->key->process, delivery->key->id)
                       != 0;
        }
    };
    return std::ranges::any_of(deliveries, hasRow) ? m_reading->read(recallAll)
                                                   : m_reading->attempt(recallAll);
}

void Records::countTurn(Delivery &delivery)
{
    const std::int64_t fingerprint = delivery.identity->sequence;
    const dedupe::Turn first{delivery.turn->packed - delivery.turn->count()};
    if (!delivery.key) {
        if (m_unkeyedTurns.size() >= mostUnkeyedTurns)
            m_unkeyedTurns.clear();
        auto &last = m_unkeyedTurns.try_emplace(first.packed, first, fingerprint).first->second;
        last = {first.following(last.first, last.second != fingerprint), fingerprint};
        delivery.turn = last.first;
    } else if (storage::Rows last = m_reading->query(
                   "SELECT turn, fingerprint FROM turns WHERE process = ? AND key = ?",
                   delivery.key->process, delivery.key->id);
               last.next()) {
        delivery.turn = first.following({last.integer(0)}, last.integer(1) != fingerprint);
    }
    delivery.identity->enqueuedMs = delivery.turn->count();
}

Result<> Records::prune(std::int64_t enqueuedMs)
{
    return m_writing->write(
        [&] {
            m_writing->run("DELETE FROM positions WHERE enqueued < ?", enqueuedMs);
            m_writing->run("DELETE FROM turns WHERE handled < ?", toUnixMs(now() - turnsKept));
        },
        Database::Durability::Lazy);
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
    if (std::ranges::none_of(deliveries, advancesItsKey))
        return {};
    return m_writing->write([&] {
        for (const DeliveryPointer &delivery : deliveries) {
            if (advancesItsKey(delivery) && delivery->turn)
                m_writing->run("REPLACE INTO turns VALUES (?, ?, ?, ?, ?)", delivery->key->process,
                               delivery->key->id, delivery->turn->packed,
                               delivery->identity->sequence, toUnixMs(now()));
            else if (advancesItsKey(delivery))
                m_writing->run("REPLACE INTO positions VALUES (?, ?, ?, ?)", delivery->key->process,
                               delivery->key->id, delivery->position.enqueuedMs,
                               delivery->position.sequence);
        }
    });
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
