#include "core/json/node.h"

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <cmath>

namespace weir::json {
namespace {

template<typename Writer>
void write(Writer &writer, const Node &node)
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

std::string compact(const Node &node)
{
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
    write(writer, node);
    return {buffer.GetString(), buffer.GetSize()};
}

std::string indented(const Node &node)
{
    rapidjson::StringBuffer buffer;
    rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
    writer.SetIndent(' ', 2);
    write(writer, node);
    return {buffer.GetString(), buffer.GetSize()};
}

} // namespace weir::json
