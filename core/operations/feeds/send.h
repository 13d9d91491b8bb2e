#pragma once

#include "core/operations/feeds/feed.h"
#include "core/project/workspace/workspace.h"

namespace weir::feeds {

/// Gets the work done and the whole of it: bytes while checking, messages while sending.
using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

/// A feed that has been read to its end without an error.
struct CheckedFeed
{
    static constexpr std::size_t sampleSize = 50;

    Feed feed;
    std::vector<FeedFile> files;
    std::int64_t messages = 0;
    std::vector<Message> sample; ///< The first ones.
    std::vector<std::string> warnings;
};

struct SendReport
{
    std::int64_t sent = 0;   ///< Accepted by the bus.
    std::int64_t resent = 0; ///< After a lost connection; these may have arrived twice.
    Result<> outcome;
};

Result<CheckedFeed> check(const Feed &feed, const Progress &progress, const std::stop_token &stop);
/// The feed's own, and those about sending it to this entity.
std::vector<std::string> warningsFor(const CheckedFeed &checked, const project::Project &project,
                                     const std::string &entity);
SendReport send(const CheckedFeed &checked, const workspace::Workspace &workspace,
                const std::string &entity, const Progress &progress, const std::stop_token &stop);

} // namespace weir::feeds
