#include "core/message/bodies/value_json.h"

namespace weir::bodies {

using json::Node;

Node toJson(const Value &value)
{
    switch (value.kind()) {
    case Value::Kind::Null:
        return {};
    case Value::Kind::Boolean:
        return Node::boolean(*value.asBoolean());
    case Value::Kind::Integer:
        return {Node::Kind::Number, value.toText()};
    case Value::Kind::Real:
        return Node::real(*value.asReal());
    default:
        return Node::string(value.toText());
    }
}

Node treeOf(std::string_view encodedValue, int depth)
{
    const std::optional<encoding::Slices> items = encoding::itemsOf(encodedValue);
    if (!items || encodedValue == encoding::null || depth >= json::maxDepth / 2)
        return toJson(Value::fromEncoded(encodedValue));
    const bool isMap = (encodedValue.front() & 0xEF) == 0xC1;
    Node node = isMap ? Node::object() : Node::array();
    for (std::size_t i = isMap ? 1 : 0; i < items->size(); i += isMap ? 2 : 1)
        node.add(isMap ? Value::fromEncoded((*items)[i - 1]).toText() : std::string(),
                 treeOf((*items)[i], depth + 1));
    return node;
}

} // namespace weir::bodies
