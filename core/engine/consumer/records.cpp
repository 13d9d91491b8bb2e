#include "core/engine/consumer/records.h"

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

bool hasPosition(const Job &job)
{
    return job.isFullState && !job.identity;
}

bool hasRow(const JobPointer &job)
{
    return hasPosition(*job) || (job->key && job->turn);
}

bool advancesItsKey(const JobPointer &job)
{
    return hasRow(job) && job->verdict && !(job->isDuplicate && hasPosition(*job));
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

Result<> Records::recall(const Jobs &jobs)
{
    const auto recallAll = [&] {
        for (const JobPointer &job : jobs) {
            if (job->turn)
                countTurn(*job);
            job->isStale = hasPosition(*job)
                           && m_reading->integer("SELECT (enqueued, sequence) > (?, ?) FROM "
                                                 "positions WHERE process = ? AND key = ?",
                                                 job->position.enqueuedMs, job->position.sequence,
                                                 job->key->process, job->key->id)
                                  != 0;
        }
    };
    return std::ranges::any_of(jobs, hasRow) ? m_reading->read(recallAll)
                                             : m_reading->attempt(recallAll);
}

void Records::countTurn(Job &job)
{
    const std::int64_t fingerprint = job.identity->sequence;
    const dedupe::Turn first{job.turn->packed - job.turn->count()};
    if (!job.key) {
        if (m_unkeyedTurns.size() >= mostUnkeyedTurns)
            m_unkeyedTurns.clear();
        auto &last = m_unkeyedTurns.try_emplace(first.packed, first, fingerprint).first->second;
        last = {first.following(last.first, last.second != fingerprint), fingerprint};
        job.turn = last.first;
    } else if (storage::Rows last = m_reading->query(
                   "SELECT turn, fingerprint FROM turns WHERE process = ? AND key = ?",
                   job.key->process, job.key->id);
               last.next()) {
        job.turn = first.following({last.integer(0)}, last.integer(1) != fingerprint);
    }
    job.identity->enqueuedMs = job.turn->count();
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

bool Records::hasAnythingToSave(const JobPointer &job) const
{
    return advancesItsKey(job) || placeOf(*job);
}

Result<> Records::save(const Jobs &jobs)
{
    std::vector<readmodel::Update> updates;
    for (const JobPointer &job : jobs) {
        if (std::optional<readmodel::Place> place = placeOf(*job))
            updates.push_back({std::move(*place), job->position, job->message.body().bytes,
                               stepOf(*job), std::move(job->effects.searchText)});
    }
    WEIR_TRY(m_readModel->apply(updates));
    if (std::ranges::none_of(jobs, advancesItsKey))
        return {};
    return m_writing->write([&] {
        for (const JobPointer &job : jobs) {
            if (advancesItsKey(job) && job->turn)
                m_writing->run("REPLACE INTO turns VALUES (?, ?, ?, ?, ?)", job->key->process,
                               job->key->id, job->turn->packed, job->identity->sequence,
                               toUnixMs(now()));
            else if (advancesItsKey(job))
                m_writing->run("REPLACE INTO positions VALUES (?, ?, ?, ?)", job->key->process,
                               job->key->id, job->position.enqueuedMs, job->position.sequence);
        }
    });
}

// Every step of a document is shown. Other messages come in only to be found, or to be hidden.
std::optional<readmodel::Place> Records::placeOf(const Job &job) const
{
    if (std::optional<readmodel::Place> document = readmodel::documentPlaceOf(job.message))
        return document;
    if (!job.effects.searchText && !m_validates)
        return std::nullopt;
    if (job.key)
        return readmodel::Place{readmodel::Kind::Record, job.key->process, job.key->id};
    const std::string id = job.message.field(Message::Field::MessageId).toText();
    return readmodel::Place{
        readmodel::Kind::Record, dialect::topLevelEntity(m_settings.from),
        id.empty() ? fmt::format("{}-{}", job.position.enqueuedMs, job.position.sequence) : id};
}

readmodel::Step Records::stepOf(const Job &job) const
{
    using readmodel::StepState;
    if (job.verdict)
        return {m_settings.name, m_validates, StepState::Done};
    const handlers::HandlerFailure &failure = job.verdict.error();
    const bool retries =
        fateAfter(failure.kind, job.attempt, m_settings.retry) == handlers::Fate::Retry;
    return {m_settings.name, m_validates, retries ? StepState::Retrying : StepState::Failed,
            textOf(failure)};
}

} // namespace weir::consumer
