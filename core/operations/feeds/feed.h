#pragma once

#include "core/bus/dialect/names.h"
#include "core/engine/dedupe/output.h"
#include "core/support/files/records.h"

#include <optional>

namespace weir::feeds {

/// For the feed's marks, and what the stages and the bus add on the way.
constexpr std::size_t roomForStages = 2 * dedupe::forwardingOverhead;
constexpr std::size_t usualLargestMessage = dialect::limit::messageBytes - roomForStages;

/// Files to send. With a key field each record is a message; without, each file is.
struct Feed
{
    std::vector<std::string> paths; ///< Files and folders.
    std::string process;
    files::RecordOptions records;
    bool isSnapshot = false;          ///< The files together are the whole of the process.
    bool refusesRepeatedKeys = false; ///< With different content. A snapshot always does.
    std::string session;              ///< For every message.
    /// Each record's session is the bucket of its key; with 0, the key itself. An entity that needs
    /// sessions gets 64 unless told.
    std::optional<int> sessionBuckets;
    std::size_t largestMessage = usualLargestMessage;
    std::string pipedPath; ///< The one of `paths`, if any, that is a copy of standard input.

    bool isKeyed() const { return !records.keyFields.empty(); }
};
/// Its key's fields, as its mark gives them: "order, line".
std::string keyText(const Feed &feed);

struct FeedFile
{
    std::string path;
    std::string name; ///< Its path below the folder that was named, or its bare name.
    std::int64_t size = 0;
    std::int64_t modifiedMs = 0;
    std::string place; ///< "agency/policy/document"; shorter if it lies beside those folders.

    bool operator==(const FeedFile &) const = default;
};
/// Folders are searched all the way down, in name order, without hidden files.
Result<std::vector<FeedFile>> filesOf(const Feed &feed);

/// Where a message comes from.
struct Origin
{
    const FeedFile &file;
    const files::Record *record; ///< Null for a whole file.
    std::int64_t bytesRead;      ///< Of all the files so far.
};
using OriginVisitor = std::function<Result<>(const Origin &)>;
/// Streams the records or the files, until the end or the first error. A record that the bus would
/// refuse for its size is an error. Making its message takes as long as reading it, and is left to
/// those who need one.
Result<> readOrigins(const Feed &feed, const std::vector<FeedFile> &files,
                     const OriginVisitor &visit);
/// With a fresh id. Fails for one that is too large, or a whole file that cannot be read.
Result<Message> messageOf(const Feed &feed, const Origin &origin);

using MessageVisitor = std::function<Result<>(Message &, const Origin &)>;
/// Both together.
Result<> readMessages(const Feed &feed, const std::vector<FeedFile> &files,
                      const MessageVisitor &visit);

} // namespace weir::feeds
