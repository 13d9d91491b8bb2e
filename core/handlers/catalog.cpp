#include "core/handlers/catalog.h"

#include <map>

namespace weir::handlers {
namespace {

std::map<std::string, Factory> &catalog()
{
    static std::map<std::string, Factory> factories = {{"command", makeCommand},
                                                       {"forward", makeForward},
                                                       {"http", makeHttp},
                                                       {"index", makeIndex},
                                                       {"validate", makeValidate}};
    return factories;
}

} // namespace

bool add(const std::string &name, Factory factory)
{
    catalog()[name] = std::move(factory);
    return true;
}

std::vector<std::string_view> names()
{
    std::vector<std::string_view> all;
    for (const auto &entry : catalog()) {
        if (!entry.first.starts_with('@')) // Weir's own, which no project file can name.
            all.emplace_back(entry.first);
    }
    return all;
}

Result<std::unique_ptr<Handler>> make(const Settings &settings)
{
    const auto entry = catalog().find(settings.name);
    if (entry == catalog().end())
        return fail(ErrorKind::BadInput, "There is no handler '{}'.", settings.name);
    return entry->second(settings);
}

} // namespace weir::handlers
