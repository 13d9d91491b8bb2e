#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace weir::files {

/// The place of the first byte that passes the test, or npos. It is for searches that every byte of
/// a file goes through: compilers test a block at once, if the test has no branches.
template<typename Test>
std::size_t findByte(std::string_view text, Test test)
{
    using Block = std::array<unsigned char, 16>;
    std::size_t place = 0;
    while (text.size() >= sizeof(Block) && place < text.size()) {
        place = std::min(place, text.size() - sizeof(Block));
        Block hits{};
        for (std::size_t i = 0; i < hits.size(); ++i)
            hits[i] = test(static_cast<unsigned char>(text[place + i])) ? 0xFF : 0;
        const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
        if ((low | high) != 0)
            break;
        place += hits.size();
    }
    for (; place < text.size(); ++place) {
        if (test(static_cast<unsigned char>(text[place])))
            return place;
    }
    return std::string_view::npos;
}

constexpr bool isDigit(unsigned char byte)
{
    return static_cast<unsigned char>(byte - '0') < 10;
}

} // namespace weir::files
