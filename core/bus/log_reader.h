#pragma once

#include "core/message/message.h"

namespace weir::bus {

/// Follows a team's log, and consumes nothing. Owned by its connection's thread. Each call blocks.
class LogReader
{
public:
    virtual ~LogReader() = default;

    /// All that has come since the last call, the oldest first.
    virtual Result<std::vector<Message>> read() = 0;

    /// One call gives no more, so that a flood cannot fill the memory.
    static constexpr std::size_t mostBytesAtOnce = 32 << 20;
};

} // namespace weir::bus
