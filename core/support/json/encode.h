#pragma once

#include "core/support/json/node.h"

#include <optional>

namespace weir::json {

template<typename T>
Node encode(const T &value);

/// The reverse of `Fields`, for a struct whose `read` is a template. An empty optional is left out.
struct FieldWriter
{
    Node object = Node::object();

    template<typename T>
    void operator()(std::string_view name, const T &value)
    {
        object.add(name, encode(value));
    }

    template<typename T>
    void operator()(std::string_view name, const std::optional<T> &value)
    {
        if (value)
            (*this)(name, *value);
    }
};

template<typename T>
Node encode(const T &value)
{
    if constexpr (std::is_same_v<T, std::string>) {
        return Node::string(value);
    } else if constexpr (std::is_same_v<T, bool>) {
        return Node::boolean(value);
    } else if constexpr (std::is_integral_v<T>) {
        return {Node::Kind::Number, std::to_string(value)};
    } else if constexpr (std::is_floating_point_v<T>) {
        return Node::real(value);
    } else if constexpr (requires { value.begin(); }) {
        Node array = Node::array();
        for (const auto &item : value)
            array.add({}, encode(item));
        return array;
    } else {
        FieldWriter writer;
        const_cast<T &>(value).read(writer); // The writer changes nothing.
        return std::move(writer.object);
    }
}

} // namespace weir::json
