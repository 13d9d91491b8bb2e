#pragma once

#include "core/engine/team/engine_report.h"

namespace weir::app {

/// Each with its key in JSON and its heading in a table.
constexpr std::array<std::tuple<dedupe::Verdict, const char *, const char *>, 5> verdicts = {
    {{dedupe::Verdict::New, "new", "New"},
     {dedupe::Verdict::Changed, "changed", "Changed"},
     {dedupe::Verdict::Duplicate, "duplicate", "Duplicate"},
     {dedupe::Verdict::Stale, "stale", "Stale"},
     {dedupe::Verdict::DeadLettered, "dead_lettered", "Dead-lettered"}}};

/// Of a dedupe stage or a consumer.
json::Node countsToJson(const metrics::StageStatus &stage);
/// Which engine it is, and where it runs.
json::Node identityToJson(const team::EngineReport &engine);
/// The result of `run`.
json::Node toJson(const metrics::EngineSnapshot &snapshot);

} // namespace weir::app
