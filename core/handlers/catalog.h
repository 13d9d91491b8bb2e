#pragma once

#include "core/handlers/check.h"
#include "core/handlers/handler.h"
#include "core/support/http/way.h"
#include <set>

namespace weir::handlers {

struct Level
{
    std::string name;
    Check check;
};

/// What a project file says about a consumer's handler.
struct Settings
{
    std::string name;
    std::string folder; ///< The project file's.
    std::vector<std::string> command;
    std::string url;
    std::vector<std::pair<std::string, std::string>> headers; ///< `${NAME}` is not yet replaced.
    std::vector<Level> levels;
    std::set<std::string> secretVariables;    ///< All that the project takes a secret from.
    std::vector<std::string> passedVariables; ///< The secret ones that a command gets all the same.
    http::Way way;                            ///< To the URL. The engine supplies it.
};

using Factory = std::function<Result<std::unique_ptr<Handler>>(const Settings &)>;

/// Lets project files name a handler. It must come before any project is read, so it gives true for
/// a global constant to be set from.
bool add(const std::string &name, Factory factory);

template<typename T>
bool add(const std::string &name)
{
    return add(name, [](const Settings &) -> Result<std::unique_ptr<Handler>> {
        return std::make_unique<T>();
    });
}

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

} // namespace weir::handlers
