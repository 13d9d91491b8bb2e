#pragma once

#include "core/support/result.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weir::json {

constexpr int maxDepth = 128;

/// A JSON value that keeps the order of members and the exact text of numbers.
struct Node
{
    enum class Kind : char { Null, Boolean, Number, String, Array, Object };

    Kind kind = Kind::Null;
    std::string text = "null"; ///< A string's content, or any other scalar's token.
    std::string name;          ///< Set on the children of an object.
    std::vector<Node> children;

    static Node string(std::string_view content) { return {Kind::String, std::string(content)}; }
    static Node integer(std::int64_t value) { return {Kind::Number, std::to_string(value)}; }
    static Node real(double value);
    static Node boolean(bool value) { return {Kind::Boolean, value ? "true" : "false"}; }
    static Node array() { return {Kind::Array, {}}; }
    static Node object() { return {Kind::Object, {}}; }

    Node &add(std::string_view memberName, Node value);
    Node &add(std::string_view memberName, std::string_view content);
    Node &add(std::string_view memberName, std::int64_t value);

    /// Null if this is no object or has no such member.
    const Node *find(std::string_view memberName) const;
    /// A missing member reads as JSON's null.
    const Node &operator[](std::string_view memberName) const;
    bool isContainer() const { return kind == Kind::Array || kind == Kind::Object; }
};

/// A place in a text. Columns count characters.
struct Location
{
    std::int64_t line = 1;
    std::int64_t column = 1;

    /// Moves past one byte of UTF-8.
    void advance(char byte)
    {
        line += byte == '\n' ? 1 : 0;
        column = byte == '\n' ? 1 : column + ((byte & 0xC0) == 0x80 ? 0 : 1);
    }
};

/// An error names the line and the column of the mistake, where it has one place.
/// `start` is for a part of a longer text.
Result<Node> parse(std::string_view text, Location start = {});
/// Valid JSON without its white space; every token stays as it was.
std::string minified(std::string_view validJson);

std::string compact(const Node &node);
/// Valid JSON over several lines; every token stays as it was, escapes included.
std::string indented(std::string_view validJson);

} // namespace weir::json
