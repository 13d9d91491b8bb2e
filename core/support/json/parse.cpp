#include "core/support/json/node.h"
#include "core/support/text.h"
#include "core/support/threads/thread_local.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <simdjson.h>

namespace weir::json {
namespace {

namespace ondemand = simdjson::ondemand;

// simdjson checks a number only by converting it, which fails for the long ones that we keep.
bool isNumberToken(std::string_view token)
{
    const auto skipOneOf = [&token](std::string_view characters) {
        const bool found = !token.empty() && characters.find(token[0]) != std::string_view::npos;
        token.remove_prefix(found ? 1 : 0);
        return found;
    };
    const auto skipDigits = [&token] {
        const std::size_t before = token.size();
        while (!token.empty() && token[0] >= '0' && token[0] <= '9')
            token.remove_prefix(1);
        return token.size() < before;
    };
    skipOneOf("-");
    if (!skipOneOf("0") && !skipDigits())
        return false;
    if (skipOneOf(".") && !skipDigits())
        return false;
    if (skipOneOf("eE")) {
        skipOneOf("+-");
        if (!skipDigits())
            return false;
    }
    return token.empty();
}

void readScalar(ondemand::value value, Node &node)
{
    node.text = trimmed(value.raw_json_token());
    if (node.text == "true" || node.text == "false")
        node.kind = Node::Kind::Boolean;
    else if (isNumberToken(node.text))
        node.kind = Node::Kind::Number;
    else if (node.text != "null")
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

void read(ondemand::value value, Node &node, int depth)
{
    const ondemand::json_type type = value.type();
    if (type == ondemand::json_type::string) {
        node.kind = Node::Kind::String;
        node.text = std::string_view(value.get_string());
        return;
    }
    if (type != ondemand::json_type::object && type != ondemand::json_type::array)
        return readScalar(value, node);
    if (depth >= maxDepth)
        throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);

    node.text.clear();
    if (type == ondemand::json_type::array) {
        node.kind = Node::Kind::Array;
        for (auto item : value.get_array())
            read(item.value(), node.children.emplace_back(), depth + 1);
        return;
    }
    node.kind = Node::Kind::Object;
    node.children.reserve(depth == 0 ? 32 : 4); // Growing would move every member again.
    for (auto field : value.get_object()) {
        Node &member = node.children.emplace_back();
        member.name = std::string_view(field.unescaped_key());
        read(field.value().value(), member, depth + 1);
    }
}

std::string explain(simdjson::error_code code)
{
    switch (code) {
    case simdjson::DEPTH_ERROR:
        return fmt::format("it is nested deeper than {} levels", maxDepth);
    case simdjson::UTF8_ERROR:
        return "it is not UTF-8";
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
    case simdjson::UNCLOSED_STRING:
        return "a string is not closed, or holds a bad escape or a control character";
    default:
        return "a value is misspelt, or a comma, colon, quote or bracket is missing or left over";
    }
}

// simdjson finds many mistakes in a first pass that keeps no place, so RapidJSON looks again.
std::string whereItFails(std::string_view text, Location location)
{
    constexpr unsigned flags = unsigned(rapidjson::kParseIterativeFlag)
                               | rapidjson::kParseValidateEncodingFlag
                               | rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::MemoryStream stream(text.data(), text.size());
    rapidjson::BaseReaderHandler<> ignoreValues;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, ignoreValues);
    if (!result.IsError() || result.Code() == rapidjson::kParseErrorNumberTooBig)
        return {};
    for (const char byte : text.substr(0, result.Offset()))
        location.advance(byte);
    return fmt::format(" (line {}, column {})", location.line, location.column);
}

} // namespace

Result<Node> parse(std::string_view text, Location start)
{
    struct Buffers
    {
        ondemand::parser parser;
        std::string padded;
    };
    auto &[parser, padded] = ofThisThread<Buffers>();
    // .NET's writers start with a byte-order mark, which RFC 8259 lets a reader skip.
    if (markOf(text).size == 3)
        text.remove_prefix(3);
    // Inside an array, a lone scalar is read like any other, and trailing text becomes an error.
    padded.assign("[").append(text).append("]");
    const std::size_t length = padded.size();
    padded.append(simdjson::SIMDJSON_PADDING, ' ');
    try {
        ondemand::document document = parser.iterate(padded.data(), length, padded.size());
        Node wrapper;
        read(document.get_value(), wrapper, -1);
        const bool readToEnd = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
        if (wrapper.children.size() != 1 || !readToEnd)
            throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
        return std::move(wrapper.children.front());
    } catch (const simdjson::simdjson_error &error) {
        return fail(ErrorKind::BadInput, "not valid JSON: {}{}", explain(error.error()),
                    error.error() == simdjson::DEPTH_ERROR ? "" : whereItFails(text, start));
    }
}

std::string minified(std::string_view validJson)
{
    std::string result(validJson.size() + simdjson::SIMDJSON_PADDING, '\0');
    std::size_t length = 0;
    if (simdjson::minify(validJson.data(), validJson.size(), result.data(), length))
        return std::string(validJson);
    result.resize(length);
    return result;
}

} // namespace weir::json
