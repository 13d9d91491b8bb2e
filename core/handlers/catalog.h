#pragma once

#include "core/handlers/handler.h"
#include "core/support/http/way.h"
#include <map>
#include <set>

namespace weir::handlers {

struct Breach
{
    std::string place; ///< A JSON pointer or a property; empty for the whole body.
    std::string rule;
    std::string problem;
};

/// Gives the first rule that a message breaks. Threads may share it.
using Check = std::function<std::optional<Breach>(const Message &)>;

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
    bool isPersistent = false; ///< The command runs on, and takes its messages as lines.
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

const std::map<std::string, Factory> &added();

} // namespace weir::handlers
