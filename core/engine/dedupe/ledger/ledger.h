#pragma once

#include "core/engine/dedupe/snapshot.h"
#include "core/support/json/difference.h"
#include "core/support/time.h"

#include <memory>
#include <span>

// What a stage has recorded of the feeds that it judged.
namespace weir::ledger {

/// Rows without a mark make one arrival until none has come for so long, or the UTC day ends.
constexpr Milliseconds quietGap = std::chrono::minutes(5);
/// The id of such an arrival is this and its first time.
constexpr const char *unmarkedPrefix = "unmarked-";
/// What a reader lists at most.
constexpr std::size_t mostProcesses = 10'000;
constexpr std::size_t mostArrivals = 1000;
/// Of one feed's new keys, and of its held ones. A first feed would otherwise be stored twice.
constexpr std::int64_t mostBodies = 10'000;

struct FieldCount
{
    std::string pointer; ///< As `ignore` takes it, with `*` for each place in an array.
    std::int64_t records = 0;
};

/// One feed's arrival.
struct Arrival
{
    std::string process;
    std::string id;
    Timestamp first;
    Timestamp last;
    std::string sender;    ///< Empty if it did not say.
    std::string keyFields; ///< The same.
    bool isSnapshot = false;
    std::int64_t size = 0; ///< As its sender gave it, or 0.

    std::int64_t added = 0;
    std::int64_t changed = 0;
    std::int64_t unchanged = 0;
    std::int64_t deleted = 0;
    std::vector<FieldCount> fields; ///< The most often changed first.

    /// What became of its deletions. Empty unless the stage looks for them.
    std::optional<dedupe::Snapshot::State> deletions;
    std::int64_t gone = 0; ///< The keys that it lacks, of `keys`.
    std::int64_t keys = 0;
    std::string decidedBy;

    std::int64_t rows() const { return added + changed + unchanged; }
    bool isMarked() const { return !id.starts_with(unmarkedPrefix); }
    bool holdsDeletions() const { return deletions == dedupe::Snapshot::State::Held; }
    /// Whether a row without a mark, of that time, belongs to it.
    bool reaches(Timestamp time) const;
    /// Adds another part of the same feed.
    void absorb(const Arrival &part);
    /// Sums those of one pointer, and keeps the most frequent.
    void countFields(const std::vector<FieldCount> &more);
    /// The pointers that changed in nine of ten rows whose keys were known: probably no news.
    std::vector<std::string> restlessFields() const;
};

/// `Held` is a key that would be deleted if a person approved.
enum class Change { New, Changed, Deleted, Held };
/// In lower case.
const char *nameOf(Change change);

struct Entry
{
    std::string arrival; ///< Its id.
    Timestamp time;
    std::string key;
    Change change = Change::New;
    std::vector<json::Difference> fields; ///< Of a change, if bodies are kept.
    std::optional<std::string> body;      ///< Of any but a changed key, if it was recorded.
};

struct Query
{
    std::string process;
    std::string arrival; ///< Empty means all.
    std::optional<Timestamp> since;
    std::optional<Change> change; ///< Without one, all but `Held`.
    std::string containing;       ///< In the key, a field's name or a value, in any letter case.
    std::string after;            ///< For the next page, `Page::next`.
    int limit = 1000;
};

/// How many entries the arrivals' counts promise for a query, whatever text it looks for.
std::int64_t countFor(const Query &query, std::span<const Arrival> arrivals);
/// For people, if `mostBodies` leaves some of those entries without a body. Otherwise empty.
std::string remarkOnBodies(const Query &query, std::span<const Arrival> arrivals);

/// It may have fewer entries than were asked for, or none, and still have a next.
struct Page
{
    std::vector<Entry> entries;
    std::string next; ///< Empty at the end.
};

/// Reads a stage's ledger, also while an engine writes it. One thread at a time; calls block.
class Reader
{
public:
    virtual ~Reader() = default;

    /// By name.
    virtual Result<std::vector<std::string>> processes() = 0;
    /// The newest first.
    virtual Result<std::vector<Arrival>> arrivals(const std::string &process) = 0;
    /// In the order of their recording, at one engine after another.
    virtual Result<Page> entries(const Query &query) = 0;
    /// "this data folder", or the engines that it asks.
    virtual std::string origin() const = 0;
};

/// Of a stage's state file, which need not exist yet.
std::shared_ptr<Reader> readerOfFile(std::string statePath);
/// As one, the ledgers of engines that share a stage. `remark` is added to its origin.
std::shared_ptr<Reader> joinedReader(std::vector<std::shared_ptr<Reader>> parts,
                                     std::string remark = {});

/// Through all pages from `query.after`, until the first error.
Result<> forEachEntry(Reader &reader, Query query,
                      const std::function<Result<>(const Entry &)> &visit,
                      const std::stop_token &stop);

} // namespace weir::ledger
