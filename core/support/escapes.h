#pragma once

#include <string>
#include <string_view>

// Between characters and JSON's spelling of them, \uXXXX.
namespace weir {

/// With an escape for each character that could steer a terminal, reorder the text or hide in it.
/// Tabs and line ends stay. JSON keeps its value.
std::string withHiddenEscaped(std::string_view text);

/// With what each of JSON's escapes stands for, wherever it is.
std::string withoutEscapes(std::string_view text);
/// The same JSON with only the escapes that it needs.
std::string withFewestEscapes(std::string_view validJson);

} // namespace weir
