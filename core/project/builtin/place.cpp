#include "core/project/builtin/place.h"

namespace weir::readmodel {

std::optional<Place> documentPlaceOf(const Message &message)
{
    const std::optional<Value> document = message.property(documentProperty);
    if (!document || document->toText().empty())
        return std::nullopt;
    std::string path;
    for (const char *level : {agencyProperty, policyProperty}) {
        if (const std::string name = message.propertyText(level); !name.empty())
            path += name + '/';
    }
    path += document->toText();
    const std::size_t slash = path.rfind('/');
    if (slash == std::string::npos)
        return Place{Kind::Document, {}, path};
    return Place{Kind::Document, path.substr(0, slash), path.substr(slash + 1)};
}

} // namespace weir::readmodel
