#include "core/project/builtin/schema_circles.h"

#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <QByteArray>

#include <set>

namespace weir::handlers {
namespace {

using json::Node;

class Walk
{
public:
    explicit Walk(const Node &root) : m_root(root) {}

    Result<> visitAll(const Node &node)
    {
        WEIR_TRY(follow(node, 0, "#"));
        for (const Node &child : node.children)
            WEIR_TRY(visitAll(child));
        return {};
    }

private:
    // A circle shows as a path that goes on and on.
    Result<> follow(const Node &schema, int depth, const std::string &lastReference)
    {
        static const std::set<std::string_view> single = {"not", "if", "then", "else"};
        static const std::set<std::string_view> several = {"allOf", "anyOf", "oneOf",
                                                           "dependencies"};
        if (depth > json::maxDepth)
            return fail(ErrorKind::BadInput, "the '$ref' to '{}' leads round in a circle",
                        oneLine(lastReference, 80));
        if (m_sound.contains(&schema))
            return {};

        for (const Node &keyword : schema.children) {
            if (const Node *target = targetOf(keyword))
                WEIR_TRY(follow(*target, depth + 1, keyword.text));
            if (single.contains(keyword.name))
                WEIR_TRY(follow(keyword, depth + 1, lastReference));
            for (std::size_t i = 0; several.contains(keyword.name) && i < keyword.children.size();
                 ++i)
                WEIR_TRY(follow(keyword.children[i], depth + 1, lastReference));
        }
        m_sound.insert(&schema);
        return {};
    }

    const Node *targetOf(const Node &keyword) const
    {
        if (keyword.name != "$ref" || !keyword.text.starts_with('#'))
            return nullptr;
        return json::valueAt(
            m_root, QByteArray::fromPercentEncoding(keyword.text.c_str() + 1).toStdString());
    }

    const Node &m_root;
    std::set<const Node *> m_sound;
};

} // namespace

Result<> refuseCircles(const Node &schema)
{
    return Walk(schema).visitAll(schema);
}

} // namespace weir::handlers
