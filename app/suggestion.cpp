#include "app/suggestion.h"

#include "core/support/text.h"

#include <edlib.h>
#include <fmt/format.h>

namespace weir::app {
namespace {

int editsBetween(const std::string &a, const std::string &b)
{
    const EdlibAlignResult result =
        edlibAlign(a.data(), int(a.size()), b.data(), int(b.size()), edlibDefaultAlignConfig());
    edlibFreeAlignResult(result);
    return result.editDistance;
}

} // namespace

std::string didYouMean(const std::string &typed, const std::vector<std::string> &names)
{
    const std::string wanted = caseFolded(typed);
    int fewest = wanted.size() < 4 ? 2 : 3;
    std::string nearest;
    for (const std::string &name : names) {
        if (const int edits = editsBetween(wanted, caseFolded(name)); edits < fewest) {
            fewest = edits;
            nearest = name;
        }
    }
    return nearest.empty() || nearest == typed
               ? ""
               : fmt::format(" Did you mean '{}'?", oneLine(nearest, 300));
}

} // namespace weir::app
