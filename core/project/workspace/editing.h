#pragma once

#include "core/bus/dialect/entity.h"
#include "core/support/result.h"

#include <functional>
#include <stop_token>

// Changes that an operator makes by hand. Each call checks its input and blocks. Where it takes a
// `confirmation`, a production profile needs the entity's name in it.
namespace weir::workspace {

class Workspace;

/// A subscription gets the rule that lets a replay address it alone.
Result<> createEntity(const Workspace &workspace, dialect::EntitySettings entity,
                      const std::stop_token &stop);
Result<> setEnabled(const Workspace &workspace, const std::string &path, bool isEnabled,
                    const std::string &confirmation, const std::stop_token &stop);
Result<> addRule(const Workspace &workspace, const std::string &subscription,
                 const dialect::Rule &rule, const std::string &confirmation,
                 const std::stop_token &stop);
Result<> removeRule(const Workspace &workspace, const std::string &subscription,
                    const std::string &name, const std::string &confirmation,
                    const std::stop_token &stop);

struct RuleChange
{
    std::string subscription;
    dialect::Rule rule;
    std::string oldFilter;
};

/// Makes the subscriptions leave their neighbours' replays alone. Each keeps a rule that selects
/// its messages throughout. The caller has seen to the confirmation.
Result<> narrowRules(const Workspace &workspace, const std::vector<std::string> &subscriptions,
                     const std::function<Result<>(const RuleChange &)> &changed,
                     const std::stop_token &stop);

/// Adds a JSON pointer to a dedupe stage's `ignore` in the project file, and has the stage compare
/// JSON. The rest of the file stays as it was typed. Once an engine has loaded the change, each key
/// goes out once more.
Result<> ignoreField(const std::string &projectPath, const std::string &stageName,
                     const std::string &pointer);

} // namespace weir::workspace
