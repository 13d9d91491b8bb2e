#pragma once

#include "core/consumer/job.h"
#include "core/project/project.h"
#include "core/readmodel/writer.h"

namespace weir::storage {
class FileLock;
}

namespace weir::consumer {

/// What a consumer keeps on disk: each key's newest handled position, and its part of the read
/// model. One thread may ask while another saves.
class Records
{
public:
    /// Fails if another engine has the file.
    static Result<std::unique_ptr<Records>> open(const std::string &path,
                                                 project::ConsumerSettings settings,
                                                 std::shared_ptr<readmodel::Writer> readModel);
    ~Records();

    /// Sets `isStale` on each job that is older than one that has been handled for its key.
    Result<> markStale(const Jobs &jobs);
    bool hasAnythingToSave(const Job &job) const;
    /// The jobs have their verdicts. It must come before their settlement.
    Result<> save(const Jobs &jobs);

private:
    Records(project::ConsumerSettings settings, std::shared_ptr<readmodel::Writer> readModel);

    std::optional<readmodel::Place> placeOf(const Job &job) const;
    readmodel::Step stepOf(const Job &job) const;

    project::ConsumerSettings m_settings;
    bool m_validates;
    std::shared_ptr<readmodel::Writer> m_readModel;
    std::unique_ptr<storage::FileLock> m_lock;
    std::unique_ptr<storage::Database> m_writing;
    std::unique_ptr<storage::Database> m_reading;
};

} // namespace weir::consumer
