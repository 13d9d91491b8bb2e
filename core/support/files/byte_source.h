#pragma once

#include "core/support/result.h"

#include <cstdint>
#include <memory>

namespace weir::files {

/// What a file holds, piece by piece. Used by one thread, and not again after an error.
class ByteSource
{
public:
    /// The least that a piece has, except for the last.
    static constexpr std::size_t pieceBytes = 64 << 10;

    virtual ~ByteSource() = default;
    /// Empty at the end, and only once the checksums have shown that nothing is missing.
    virtual Result<std::string> read() = 0;
    /// How far into the file on disk it has come.
    virtual std::int64_t bytesRead() const = 0;
};

} // namespace weir::files
