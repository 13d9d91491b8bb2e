#pragma once

#include "core/operations/deadletters/item_list.h"

#include <map>
#include <span>

namespace weir::storage {
class Database;
class FileLock;
} // namespace weir::storage
namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// "HOST:FOLDER"
std::string deskOf(const workspace::Workspace &workspace);

/// The jobs of one bus, what became of each message, and the saved copies. One thread at a time.
class Journal
{
public:
    using CopyVisitor = std::function<Result<>(const Item &, Message &)>;
    /// Calls the visitor with each message that is to be saved at once.
    using Copies = std::function<Result<>(const CopyVisitor &)>;

    struct Change
    {
        std::int64_t number = 0;
        Item::State state = Item::State::Waiting;
        std::string note;
        std::string newId;
        Timestamp time;
        std::optional<std::string> copy; ///< Encoded.
    };

    struct Prunable
    {
        std::vector<JobRecord> jobs; ///< The oldest first.
        std::int64_t copies = 0;
    };

    static Result<Journal> open(const workspace::Workspace &workspace);

    /// Two jobs on one queue would lock each other's messages, so a job holds its queue's lock.
    /// Fails while another job has it.
    Result<std::unique_ptr<storage::FileLock>> claim(const Request &request) const;

    Result<std::int64_t> begin(const Request &request, const ItemList &items,
                               const Copies &copies) const;
    /// Adds a finished job without messages, for a change to an entity.
    Result<JobRecord> addChange(const Request &request, const std::string &note) const;
    /// The operator's note is added to the job's.
    Result<> resume(const JobRecord &job, const std::string &operatorNote) const;
    /// Changes with a copy, or with `isSynced`, are on the disk when it returns.
    Result<> record(const JobRecord &job, const std::vector<Change> &changes, bool isSynced) const;
    Result<> end(const JobRecord &job) const;

    /// The newest first.
    Result<std::vector<JobRecord>> jobs(std::int64_t limit = INT64_MAX) const;
    Result<JobRecord> job(std::int64_t id) const;
    /// In order from the number `first`, until `visit` gives false.
    Result<> items(std::int64_t job, const std::function<bool(Item &)> &visit,
                   std::int64_t first = 0) const;
    Result<std::vector<Item>> itemsAt(std::int64_t job,
                                      std::span<const std::int64_t> numbers) const;
    Result<Message> copyOf(const JobRecord &job, const Item &item) const;
    /// Gives each position the later job on the same queue that removed its message, if any.
    Result<> findRemovers(const JobRecord &job,
                          std::map<dialect::Position, std::int64_t> &removers) const;
    /// The messages that the job removed and that no restore has sent or is to send.
    Result<> restorable(std::int64_t job, const CopyVisitor &visit) const;

    /// The jobs that had finished by then, except those that an unfinished job needs.
    Result<Prunable> prunable(Timestamp time) const;
    /// Deletes a job with its items and copies. Gives false if it is gone, unfinished or needed.
    Result<bool> prune(std::int64_t job) const;
    /// Writes the file anew, without what was pruned. Fails while a job runs, which it would hold
    /// up.
    Result<> compact() const;

private:
    Journal() = default;

    std::string lockPathOf(const Request &request) const;
    Result<std::vector<JobRecord>> select(std::int64_t first, std::int64_t last,
                                          std::int64_t limit) const;
    Counts count(std::int64_t job) const;
    bool mayPrune(std::int64_t job) const;
    void saveCopy(std::int64_t job, std::int64_t number, const std::string &copy) const;

    std::string m_path;
    std::string m_desk;
    std::shared_ptr<storage::Database> m_database;
};

} // namespace weir::deadletters
