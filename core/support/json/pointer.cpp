#include "core/support/json/pointer.h"

#include "core/support/text.h"

#include <simdjson.h>

namespace weir::json {
namespace {

std::optional<std::string_view> spellingBelow(simdjson::ondemand::value value,
                                              std::span<const std::string> steps)
{
    using enum simdjson::ondemand::json_type;
    const simdjson::ondemand::json_type type = value.type();
    if (steps.empty())
        return trimmed(
            type == object  ? std::string_view(simdjson::ondemand::object(value).raw_json())
            : type == array ? std::string_view(simdjson::ondemand::array(value).raw_json())
                            : value.raw_json_token());
    std::optional<std::string_view> found;
    if (type == object) {
        for (auto field : value.get_object()) {
            if (std::string_view(field.unescaped_key()) == steps.front())
                found = spellingBelow(field.value().value(), steps.subspan(1));
        }
    } else if (type == array) {
        std::size_t index = 0;
        for (auto item : value.get_array()) {
            if (std::to_string(index++) == steps.front())
                found = spellingBelow(item.value(), steps.subspan(1));
        }
    }
    return found;
}

} // namespace

std::optional<Pointer> parsePointer(std::string_view text)
{
    if (!text.starts_with('/'))
        return std::nullopt;
    Pointer pointer;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '/')
            pointer.emplace_back();
        else if (text[i] != '~')
            pointer.back() += text[i];
        else if (++i < text.size() && (text[i] == '0' || text[i] == '1'))
            pointer.back() += text[i] == '0' ? '~' : '/';
        else
            return std::nullopt;
    }
    return pointer;
}

std::string pointerStep(std::string_view name)
{
    std::string step = "/";
    for (const char c : name)
        step += c == '~' ? "~0" : c == '/' ? "~1" : std::string(1, c);
    return step;
}

bool erase(Node &node, std::span<const std::string> steps)
{
    const std::string &step = steps.front();
    const bool isLast = steps.size() == 1;
    const bool isAny = step == "*";
    if (node.kind == Node::Kind::Object && isLast)
        return std::erase_if(node.children,
                             [&](const Node &member) { return isAny || member.name == step; })
               > 0;
    bool found = false;
    for (std::size_t i = 0; i < node.children.size(); ++i) {
        Node &child = node.children[i];
        if (!isAny && step != (node.kind == Node::Kind::Object ? child.name : std::to_string(i)))
            continue;
        if (isLast)
            child = Node();
        found = isLast || json::erase(child, steps.subspan(1)) || found;
    }
    return found;
}

std::optional<std::string_view> spellingAt(std::string_view validJson, const Pointer &pointer)
{
    validJson.remove_prefix(markOf(validJson).size);
    // Inside an array, a lone scalar is read like any other.
    const simdjson::padded_string wrapped(fmt::format("[{}]", validJson));
    Pointer steps{"0"};
    steps.insert(steps.end(), pointer.begin(), pointer.end());
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(wrapped);
    const std::optional<std::string_view> found = spellingBelow(document.get_value(), steps);
    return found ? std::optional(
               validJson.substr(std::size_t(found->data() - wrapped.data() - 1), found->size()))
                 : std::nullopt;
}

const Node *valueAt(const Node &root, std::string_view pointer)
{
    const std::optional<Pointer> steps = pointer.empty() ? Pointer() : parsePointer(pointer);
    if (!steps)
        return nullptr;
    const Node *node = &root;
    for (const std::string &step : *steps) {
        const Node *below = node->find(step);
        for (std::size_t i = 0; node->kind == Node::Kind::Array && i < node->children.size(); ++i) {
            if (step == std::to_string(i))
                below = &node->children[i];
        }
        if (!below)
            return nullptr;
        node = below;
    }
    return node;
}

} // namespace weir::json
