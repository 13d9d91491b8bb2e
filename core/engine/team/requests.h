#pragma once

#include "core/engine/team/channel.h"
#include "core/engine/team/engine_report.h"

namespace weir::team {

// The kinds of note.
constexpr const char *requestKind = "request";
constexpr const char *answerKind = "answer";

struct Request
{
    std::vector<std::string> engines; ///< Their ids. An engine that starts later is never meant.
    std::string verb;
    std::string by;
    std::string arguments; ///< JSON.

    template<typename Fields>
    void read(Fields &field)
    {
        field("engines", engines);
        field("verb", verb);
        field("by", by);
        field("arguments", arguments);
    }
};

/// An engine's answer as it travels. `outcome` is its value or its error.
json::Node answerNote(const std::string &request, const std::string &engine,
                      const Result<json::Node> &outcome);

/// An engine looks for requests so often, and more often for a while after each.
constexpr Milliseconds controlInterval = std::chrono::seconds(3);
constexpr Milliseconds answerTimeout = std::chrono::seconds(10);

/// Gives an answer for each engine, in their order. One that gives none in time has a Transient
/// error, and may still act. Needs the right to send to the control log. Blocks.
Result<std::vector<Result<json::Node>>> ask(Channel &channel,
                                            const std::vector<EngineReport> &engines,
                                            const std::string &verb, const json::Node &arguments,
                                            Milliseconds timeout = answerTimeout);
Result<json::Node> askOne(Channel &channel, const EngineReport &engine, const std::string &verb,
                          const json::Node &arguments, Milliseconds timeout = answerTimeout);

} // namespace weir::team
