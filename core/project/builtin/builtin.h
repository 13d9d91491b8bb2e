#pragma once

#include "core/handlers/catalog.h"

// The handlers that a project can name: the built-in ones, and those that were added.
namespace weir::handlers {

std::vector<std::string_view> names();
/// Fails if the handler could never work, as when its program is missing.
Result<std::unique_ptr<Handler>> make(const Settings &settings);

/// The names of the environment variables that the headers use.
std::set<std::string> variablesOf(const Settings &settings);

// The built-in ones, each in the file of its name.
Result<std::unique_ptr<Handler>> makeCommand(const Settings &settings);
Result<std::unique_ptr<Handler>> makeForward(const Settings &settings);
Result<std::unique_ptr<Handler>> makeHttp(const Settings &settings);
Result<std::unique_ptr<Handler>> makeIndex(const Settings &settings);
Result<std::unique_ptr<Handler>> makeValidate(const Settings &settings);

Result<Check> builtInCheck(const std::string &name);
/// Reads a JSON Schema of draft 7. One that asks for more than is checked is refused.
Result<Check> schemaCheck(const std::string &path);

} // namespace weir::handlers
