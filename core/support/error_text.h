#pragma once

#include <string>

namespace weir {

/// Why a file, socket or other Qt object failed, to go inside a sentence of ours. Windows, and
/// Qt at times, would end it with a full stop.
template<typename Source>
std::string errorTextOf(const Source &source)
{
    std::string text = source.errorString().toStdString();
    if (text.ends_with('.'))
        text.pop_back();
    return text;
}

} // namespace weir
