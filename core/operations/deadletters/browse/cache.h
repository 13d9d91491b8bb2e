#pragma once

#include "core/bus/connection.h"
#include "core/bus/dialect/address.h"
#include "core/operations/deadletters/browse/query.h"
#include "core/operations/deadletters/letter.h"

#include <map>
#include <memory>
#include <span>
#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

class BlockFile;

struct Group
{
    Cause cause;
    std::vector<std::int64_t> sequences;
    Timestamp first; ///< When its oldest message reached the bus. Zero if none says when.
    Timestamp last;
    std::array<int, 24> timeline{}; ///< Counts over the span of the whole listing.

    bool hasTimes() const { return first != Timestamp(); }
};

/// What a query found in the cache.
struct Listing
{
    std::vector<std::int64_t> sequences; ///< Rising.
    std::vector<Group> groups;           ///< The largest first.
    std::vector<std::string> hints;      ///< On names in the filter that no letter has.
    std::int64_t cached = 0;
    std::optional<Timestamp> scanned; ///< When the last scan began.
    bool isComplete = false;          ///< That scan reached the end.
};

/// A local copy of one dead-letter queue, filled by peeking. One thread at a time, but any number
/// of caches may be open on one queue.
class Cache
{
public:
    static constexpr std::int64_t maxLetters = 1'000'000;
    using Visitor = std::function<Result<>(Message &letter)>;

    static Result<Cache> open(const workspace::Workspace &workspace, const dialect::Address &queue,
                              bus::Purpose purpose = bus::Purpose::Looking);

    /// Brings the range in line with the bus, and reports the number seen after each page.
    Result<> scan(const std::function<void(std::int64_t)> &progress, const std::stop_token &stop,
                  SequenceRange range = {}) const;
    Result<Listing> list(const Query &query, const std::stop_token &stop) const;
    /// Leaves out those that it does not hold. Letters are kept in blocks, so these two calls are
    /// quickest with many rising numbers at once.
    Result<> read(std::span<const std::int64_t> sequences, const Visitor &visit) const;
    Result<> remove(std::span<const std::int64_t> sequences) const;

private:
    Cache() = default;

    const workspace::Workspace *m_workspace = nullptr;
    std::string m_address;
    bus::Purpose m_purpose = bus::Purpose::Looking;
    std::shared_ptr<BlockFile> m_file;
};

} // namespace weir::deadletters
