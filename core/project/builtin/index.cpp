#include "core/handlers/body.h"
#include "core/project/builtin/builtin.h"

namespace weir::handlers {
namespace {

// Members' names are left out: every document has them, so they would match every search.
void collectValues(const json::Node &node, std::string &text)
{
    const bool isWords =
        node.kind == json::Node::Kind::String || node.kind == json::Node::Kind::Number;
    if (isWords && !node.text.empty())
        text.append(text.empty() ? "" : " · ").append(node.text);
    for (const json::Node &child : node.children)
        collectValues(child, text);
}

class Index : public Handler
{
public:
    Handled handle(const Message &message, HandlerContext &context) override
    {
        // A body that is not text can still be found by its name.
        std::string text = textOf(message).value_or("");
        if (const Result<json::Node> document = json::parse(text)) {
            text.clear();
            collectValues(*document, text);
        }
        context.index(std::move(text));
        context.publish(message);
        return {};
    }
};

} // namespace

Result<std::unique_ptr<Handler>> makeIndex(const Settings &)
{
    return std::make_unique<Index>();
}

} // namespace weir::handlers
