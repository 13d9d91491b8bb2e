#pragma once

#include "core/engine/dedupe/key_browser.h"
#include "core/engine/team/engine_report.h"
#include "core/project/workspace/workspace.h"

// Both ends of the questions about a stage's keys.
namespace weir::keys {

/// Each call asks the engine, on the thread that made the first. It cannot give the evidence, nor
/// all bodies at once.
dedupe::KeyBrowser browserAt(const workspace::Workspace &workspace,
                             const team::EngineReport &engine, const std::string &stage,
                             const std::stop_token &stop);

/// From the workspace's own state. The arguments are untrusted.
Result<json::Node> answerAboutKeys(const workspace::Workspace &workspace, const std::string &verb,
                                   const json::Node &arguments, const std::stop_token &stop);

} // namespace weir::keys
