#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir {

/// XXH3, 128 bits, in the byte order that is the same on every platform.
struct Digest
{
    std::array<char, 16> bytes{};

    static Digest of(std::string_view data, std::uint64_t seed = 0);
    static Digest fromBytes(std::string_view stored);

    std::string_view view() const { return {bytes.data(), bytes.size()}; }
    bool operator==(const Digest &) const = default;
};

/// Unpredictable bytes, for keys, lock tokens and ids.
std::string randomBytes(std::size_t count);

} // namespace weir
