#pragma once

#include "core/engine/dedupe/keys/withdrawals.h"
#include "core/operations/deadletters/job.h"

namespace weir::deadletters {

constexpr const char *originalIdProperty = "WeirOriginalId";
constexpr const char *previousIdProperty = "WeirPreviousId";
/// A framework may give a message a new id when it fails again, and a trial must still know it.
constexpr const char *copyIdProperty = "WeirCopyId";
constexpr const char *replayCountProperty = "WeirReplayCount";

/// Where the letter is to go: as asked, or else where it was going when it failed.
Result<std::string> destinationOf(const Message &letter, const Request &request,
                                  const project::Project &project);

/// Notes the letter's key, and the one that an edit gives its copy.
Result<> addWithdrawal(keys::Withdrawals &withdrawals, const Message &letter, const Item &item,
                       const Request &request);

/// Makes the messages that a job sends.
///
/// A copy's id comes from the letter, its destination and the edit. So duplicate detection cannot
/// swallow it as the original, but does swallow a repeat of the same attempt. Only where a
/// framework needs the old id is that kept.
class Copier
{
public:
    explicit Copier(const Request &request);

    Result<Message> copyOf(Message letter, const Item &item, Timestamp time = now()) const;

private:
    void giveId(Message &copy, const Item &item, bool keepsId) const;

    const Request &m_request;
    std::string m_purpose;
};

} // namespace weir::deadletters
