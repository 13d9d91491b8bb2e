#pragma once

#include "core/operations/feeds/feed.h"
#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/json/node.h"

namespace weir::feeds {

/// Gets the work done and the whole of it: bytes while checking, messages while sending.
using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

/// A feed that has been read to its end without an error.
struct CheckedFeed
{
    static constexpr std::size_t sampleSize = 50;

    Feed feed;
    std::vector<FeedFile> files;
    std::int64_t messages = 0;   ///< Without a snapshot's repeats.
    std::vector<Message> sample; ///< The first ones.
    std::vector<std::string> warnings;

    /// The places among all records, from 0 and in order, of those that a snapshot has twice.
    std::vector<std::int64_t> repeats;
    Digest content; ///< Of all records, to notice a file that changes under the second reading.
    /// One value with every member and item that any record has. Empty if there are too many.
    std::optional<json::Node> shape;
};

/// For a sender that must be able to go on after a crash.
struct Resumption
{
    std::string feedId;        ///< Empty gives a fresh one. Message ids derive from it.
    std::int64_t accepted = 0; ///< So many of the first messages are left out.
    /// Hears how many the bus has accepted, those left out included, whenever that has grown. An
    /// error ends the sending.
    std::function<Result<>(std::int64_t accepted)> onAccepted;
};

struct SendReport
{
    std::int64_t sent = 0;   ///< Accepted by the bus, before a resumption too.
    std::int64_t resent = 0; ///< After a lost connection; these may have arrived twice.
    Result<> outcome;
    std::string feedId; ///< Empty for whole files.
};

std::string freshFeedId();

/// Messages may be as large as `Feed::largestMessage`.
Result<CheckedFeed> check(const Feed &feed, const Progress &progress, const std::stop_token &stop);
/// Messages may be as large as the entity allows. It asks the bus only if the usual size fails.
Result<CheckedFeed> check(const Feed &feed, const workspace::Workspace &workspace,
                          const std::string &entity, const Progress &progress,
                          const std::stop_token &stop);
/// Streams what the check counted as messages. It fails, at the latest after the last one, if they
/// are not the same.
Result<> readAgain(const CheckedFeed &checked, const OriginVisitor &visit);
/// The feed's own, and those about sending it to this entity.
std::vector<std::string> warningsFor(const CheckedFeed &checked, const project::Project &project,
                                     const std::string &entity);
/// The pointer to a field that is given by name or pointer, in any letter case, as the feed spells
/// it. Fails if no record has it.
Result<std::string> pointerIn(const CheckedFeed &checked, const std::string &field);
/// Once a record has been accepted, it remembers the process's settings.
SendReport send(const CheckedFeed &checked, const workspace::Workspace &workspace,
                const std::string &entity, const Progress &progress, const std::stop_token &stop,
                const Resumption &resumption = {});

} // namespace weir::feeds
