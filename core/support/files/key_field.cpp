#include "core/support/files/key_field.h"

#include "core/support/text.h"

#include <algorithm>

namespace weir::files {

std::optional<std::size_t> findKeyField(const std::vector<std::string> &names,
                                        const std::string &keyField)
{
    auto found = std::ranges::find(names, keyField);
    if (found == names.end())
        found = std::ranges::find_if(names, [&](const std::string &name) {
            return equalIgnoringCase(trimmed(name), trimmed(keyField));
        });
    return found == names.end() ? std::nullopt : std::optional(std::size_t(found - names.begin()));
}

std::string listOfNames(const std::vector<std::string> &names)
{
    constexpr std::size_t most = 12;
    std::vector<std::string> quoted;
    for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
        quoted.push_back('\'' + oneLine(names[i], 40) + '\'');
    const std::string list = quoted.empty() ? "none" : joined(quoted, ", ");
    return names.size() > most ? list + " and " + std::to_string(names.size() - most) + " more"
                               : list;
}

} // namespace weir::files
