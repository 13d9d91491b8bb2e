#pragma once

#include "core/engine/dedupe/key.h"
#include "core/engine/dedupe/keys/withdrawals.h"
#include "core/operations/deadletters/item_list.h"

#include <map>
#include <set>
#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

using Tally = std::map<std::string, std::int64_t>;

/// What a job would do. A job acts on exactly these items.
struct Preview
{
    Request request;
    ItemList items;
    Counts counts; ///< `remaining` is what will be acted on.

    Tally destinations;
    Tally recipients;
    Tally extras; ///< Subscriptions that would get a copy which is not meant for them.
    Tally obstacles;
    Tally frameworks; ///< Whose failure headers are removed.
    std::vector<std::string> ruleChanges;
    std::string whyRulesUnchecked;
    std::vector<std::string> editSamples; ///< What becomes of the first few bodies.

    std::int64_t superseded = 0;
    std::int64_t unjudged = 0; ///< They have no key that the stage knows.
    bool hasKeys = false; ///< A letter has a key or a stage's stamp, so it could be superseded.
    std::string whySupersessionUnchecked;
    std::int64_t unchecked = 0; ///< They would be sent, and no engine answers about them.
    std::string whyUnchecked;
    std::set<std::string> enginesAsked;
    /// The inputs of the dedupe stages that will be told, and of how many messages.
    std::map<std::string, keys::Withdrawals::Way> stagesTold;
    std::int64_t withdrawals = 0;
    std::int64_t withoutReason = 0;
    std::vector<std::string> cautions;
    bool leavesSome = false; ///< The queue has active messages beside those selected.
    bool mayRepeat = false;  ///< The messages were delivered before, or may be again.

    std::vector<std::string> jobsElsewhere;
    std::vector<std::string> causeNotes;
    bool lacksTeamLogs = false; ///< So the job need not try them.

    bool hasTransactions = false;
    Milliseconds roundTrip{};
    std::int64_t credits = 0;    ///< What it will cost on Service Bus.
    int creditsPerSecond = 0;    ///< The budget, if there is one.
    bool seesConsumption = true; ///< False if a trial can only wait its time out.
    /// On a production profile, the entity's name as the operator typed it.
    std::string confirmation;

    bool needsConsent() const { return !extras.empty() && !request.acceptsExtraRecipients; }
    bool needsConsentToUnchecked() const
    {
        return unchecked > 0 && request.skipsSuperseded() && !request.acceptsUnchecked;
    }
    std::vector<std::string> extraRecipients() const;
    /// Without a trial's wait.
    Milliseconds estimate() const;
};

using Progress = std::function<void(std::int64_t done)>;

/// Looks at the bus and changes nothing. `sequences` are cached letters, for a replay or a discard.
Result<Preview> preview(const workspace::Workspace &workspace, Request request,
                        const std::vector<std::int64_t> &sequences, const Progress &progress,
                        const std::stop_token &stop);

} // namespace weir::deadletters
