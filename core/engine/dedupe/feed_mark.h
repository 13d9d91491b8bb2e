#pragma once

#include "core/message/message.h"

// The properties by which a sender marks the rows of a feed, and a stage its changes.
namespace weir::dedupe {

constexpr const char *feedProperty = "WeirFeed";           ///< An id, on each row.
constexpr const char *snapshotProperty = "WeirSnapshot";   ///< The same, for a whole process.
constexpr const char *feedSizeProperty = "WeirFeedSize";   ///< The number of rows, on the last.
constexpr const char *feedSenderProperty = "WeirFeedFrom"; ///< For people, on the first row.
constexpr const char *feedKeyProperty = "WeirFeedKey";     ///< The key's fields, on the first row.
/// On a copy of a snapshot's row, which can be of any age.
constexpr const char *snapshotCopyProperty = "WeirSnapshotCopy";

constexpr const char *changeProperty = "WeirChange"; ///< "new", "changed" or "deleted"
constexpr const char *fieldsProperty = "WeirFields"; ///< Such as ",price,address/city,"

/// What a message says of the feed that it is a row of.
struct FeedMark
{
    std::string id; ///< Empty if its sender marks nothing.
    bool isSnapshot = false;
    std::int64_t size = 0; ///< 0 if this row does not say.
    std::string sender;
    std::string keyFields;  ///< For people: "order, line".
    bool isCopy = false;    ///< A job has sent it again, or it has been a dead letter.
    bool hasChange = false; ///< An earlier stage, or its sender, has said what kind it is.

    static FeedMark of(const Message &message);
    /// Sets the properties for what is filled in.
    void writeTo(Message &message) const;
    /// What a key keeps of the last snapshot that had it: 28 bits, and never 0.
    static std::uint32_t tagOf(std::string_view id);
};

/// Whether it says that its key is gone. Its body is then the last that the key had.
bool isDeletion(const Message &message);

} // namespace weir::dedupe
