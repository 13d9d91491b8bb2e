#pragma once

#include "core/handlers/handler.h"
#include "core/support/json/node.h"

// The JSON lines that Weir and a persistent command exchange.
namespace weir::handlers::lines {

/// All in ASCII, with its line break.
std::string requestFor(std::string_view id, const Message &message, const HandlerContext &context);

/// Empty if the line is not meant as the answer to this id. An error if it is, but is no JSON.
std::optional<Result<json::Node>> answerIn(std::string_view line, std::string_view id);

/// Gives the answer's verdict, and publishes its outputs. An error names the mistake in it.
Result<Handled> follow(const json::Node &answer, const Message &input, HandlerContext &context);

} // namespace weir::handlers::lines
