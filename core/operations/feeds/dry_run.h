#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "core/engine/team/crew.h"
#include "core/operations/feeds/send.h"

namespace weir::feeds {

/// What a feed would change at one dedupe stage, were it sent now.
struct Forecast
{
    static constexpr std::size_t samplesOfEachKind = 5;

    project::DedupeSettings stage;
    std::string origin; ///< Of the keys.
    std::int64_t added = 0;
    std::int64_t changed = 0;
    std::int64_t unchanged = 0;
    /// Those of the unchanged that go out all the same, since the stage's comparison is new.
    std::int64_t resent = 0;
    std::int64_t gone = 0; ///< Of a snapshot: the keys that it lacks,
    std::int64_t keys = 0; ///< and how many the process has.
    bool wouldBeHeld = false;
    std::vector<ledger::FieldCount> fields; ///< The most often changed first.
    std::int64_t compared = 0;              ///< The changed records that `fields` counts.
    std::vector<ledger::Entry> samples;
};

/// One for each stage in sight that the entity leads to. It sends nothing there.
Result<std::vector<Forecast>> dryRun(const CheckedFeed &checked,
                                     const workspace::Workspace &workspace, const team::Crew &crew,
                                     const std::string &entity, const Progress &progress,
                                     const std::stop_token &stop);

} // namespace weir::feeds
