#include "core/consumer/records.h"

#include "core/base/text.h"
#include "core/storage/database.h"
#include "core/storage/file_lock.h"

#include <algorithm>

namespace weir::consumer {
namespace {

using storage::Database;

constexpr storage::Format format{"consumer state", 0x5765436f, 1, R"(
    CREATE TABLE positions (
        process TEXT NOT NULL, key TEXT NOT NULL, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, PRIMARY KEY (process, key)) WITHOUT ROWID;
)"};

bool hasKey(const JobPointer &job)
{
    return job->key.has_value();
}

bool advancesItsKey(const JobPointer &job)
{
    return job->key && job->verdict;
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

Result<> Records::markStale(const Jobs &jobs)
{
    if (std::ranges::none_of(jobs, hasKey))
        return {};
    return m_reading->read([&] {
        for (const JobPointer &job : jobs)
            job->isStale = job->key
                           && m_reading->integer("SELECT (enqueued, sequence) > (?, ?) FROM "
                                                 "positions WHERE process = ? AND key = ?",
                                                 job->position.enqueuedMs, job->position.sequence,
                                                 job->key->process, job->key->id)
                                  != 0;
    });
}

bool Records::hasAnythingToSave(const Job &job) const
{
    return (job.key && job.verdict) || placeOf(job);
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
            if (advancesItsKey(job))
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
