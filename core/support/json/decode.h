#pragma once

#include "core/support/json/pointer.h"

#include <charconv>

namespace weir::json {

/// Reads an object's members into a struct, which has a function `void read(Fields &)`.
///
/// A member may be text, a boolean, a number, such a struct, or a vector of any of these. Only
/// those in a std::optional may be absent or null.
class Fields
{
public:
    template<typename T>
    void operator()(std::string_view name, T &target)
    {
        if (m_outcome)
            m_outcome = readValue(m_object.find(name), m_place + pointerStep(name), target);
    }

    template<typename T>
    static Result<> readValue(const Node *node, const std::string &place, std::optional<T> &target)
    {
        return node && node->kind != Node::Kind::Null ? readValue(node, place, target.emplace())
                                                      : Result<>();
    }

    template<typename T>
    static Result<> readValue(const Node *node, const std::string &place, std::vector<T> &target)
    {
        WEIR_TRY(expect(node, place, Node::Kind::Array, "an array"));
        for (const Node &item : node->children) {
            const std::string inner = fmt::format("{}/{}", place, target.size());
            WEIR_TRY(readValue(&item, inner, target.emplace_back()));
        }
        return {};
    }

    template<typename T>
    static Result<> readValue(const Node *node, const std::string &place, T &target)
    {
        if constexpr (std::is_same_v<T, std::string>) {
            return expect(node, place, Node::Kind::String, "text").map([&] {
                target = node->text;
            });
        } else if constexpr (std::is_same_v<T, bool>) {
            return expect(node, place, Node::Kind::Boolean, "true or false").map([&] {
                target = node->text == "true";
            });
        } else if constexpr (std::is_arithmetic_v<T>) {
            const char *wanted = std::is_integral_v<T> ? "a whole number" : "a number";
            WEIR_TRY(expect(node, place, Node::Kind::Number, wanted));
            const char *end = node->text.data() + node->text.size();
            const std::from_chars_result read = std::from_chars(node->text.data(), end, target);
            if (read.ec != std::errc() || read.ptr != end)
                return fail(ErrorKind::BadInput, "{} must be {} that fits its field.", place,
                            wanted);
            return {};
        } else {
            WEIR_TRY(expect(node, place, Node::Kind::Object, "an object"));
            Fields fields(*node, place);
            target.read(fields);
            return fields.m_outcome;
        }
    }

private:
    Fields(const Node &object, std::string place) : m_object(object), m_place(std::move(place)) {}

    static Result<> expect(const Node *node, const std::string &place, Node::Kind kind,
                           const char *wanted)
    {
        if (!node)
            return fail(ErrorKind::BadInput, "{} is missing.", place);
        if (node->kind != kind)
            return fail(ErrorKind::BadInput, "{} must be {}.", place.empty() ? "The body" : place,
                        wanted);
        return {};
    }

    const Node &m_object;
    std::string m_place;
    Result<> m_outcome;
};

/// An error names the first place that does not fit, as a JSON pointer.
template<typename T>
Result<T> decode(const Node &node)
{
    T value{};
    WEIR_TRY(Fields::readValue(&node, "", value));
    return value;
}

} // namespace weir::json
