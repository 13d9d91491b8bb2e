#include "core/project/builtin/builtin.h"

namespace weir::handlers {
namespace {

std::map<std::string_view, Factory> catalog()
{
    std::map<std::string_view, Factory> all(added().begin(), added().end());
    all.insert({{"command", makeCommand},
                {"forward", makeForward},
                {"http", makeHttp},
                {"index", makeIndex},
                {"validate", makeValidate}});
    return all;
}

} // namespace

std::vector<std::string_view> names()
{
    std::vector<std::string_view> all;
    for (const auto &entry : catalog()) {
        if (!entry.first.starts_with('@')) // Weir's own, which no project file can name.
            all.push_back(entry.first);
    }
    return all;
}

Result<std::unique_ptr<Handler>> make(const Settings &settings)
{
    const auto entry = catalog().extract(settings.name);
    if (!entry)
        return fail(ErrorKind::BadInput, "There is no handler '{}'.", settings.name);
    return entry.mapped()(settings);
}

} // namespace weir::handlers
