#include "core/support/json/node.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

namespace weir::json {
namespace {

void write(rapidjson::Writer<rapidjson::StringBuffer> &writer, const Node &node)
{
    switch (node.kind) {
    case Node::Kind::String:
        writer.String(node.text.data(), rapidjson::SizeType(node.text.size()));
        break;
    case Node::Kind::Array:
        writer.StartArray();
        for (const Node &item : node.children)
            write(writer, item);
        writer.EndArray();
        break;
    case Node::Kind::Object:
        writer.StartObject();
        for (const Node &member : node.children) {
            writer.Key(member.name.data(), rapidjson::SizeType(member.name.size()));
            write(writer, member);
        }
        writer.EndObject();
        break;
    default:
        writer.RawValue(node.text.data(), node.text.size(), rapidjson::kNumberType);
    }
}

} // namespace

Node Node::real(double value)
{
    const std::string token = fmt::format("{}", value);
    return std::isfinite(value) ? Node{Kind::Number, token} : string(token);
}

Node &Node::add(std::string_view memberName, Node value)
{
    value.name = memberName;
    children.push_back(std::move(value));
    return *this;
}

Node &Node::add(std::string_view memberName, std::string_view content)
{
    return add(memberName, string(content));
}

Node &Node::add(std::string_view memberName, std::int64_t value)
{
    return add(memberName, integer(value));
}

const Node *Node::find(std::string_view memberName) const
{
    const auto member = std::ranges::find(children, memberName, &Node::name);
    return kind == Kind::Object && member != children.end() ? &*member : nullptr;
}

const Node &Node::operator[](std::string_view memberName) const
{
    static const Node missing;
    const Node *member = find(memberName);
    return member ? *member : missing;
}

std::string compact(const Node &node)
{
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
    write(writer, node);
    return {buffer.GetString(), buffer.GetSize()};
}

// A library's writer would spell the strings its own way, so this only adds white space.
std::string indented(std::string_view validJson)
{
    const std::string tokens = minified(validJson);
    std::string text;
    std::size_t depth = 0;
    const auto breakLine = [&] { text.append("\n").append(2 * depth, ' '); };
    bool inString = false;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const char c = tokens[i];
        const bool opens = !inString && (c == '{' || c == '[');
        if (!inString && (c == '}' || c == ']')) {
            --depth;
            breakLine();
        }
        text += c;
        if (c == '\\' || (opens && (tokens[i + 1] == '}' || tokens[i + 1] == ']'))) {
            text += tokens[++i];
        } else if (c == '"') {
            inString = !inString;
        } else if (opens || (!inString && c == ',')) {
            depth += opens ? 1 : 0;
            breakLine();
        } else if (!inString && c == ':') {
            text += ' ';
        }
    }
    return text;
}

} // namespace weir::json
