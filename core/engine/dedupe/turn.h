#pragma once

#include "core/message/value.h"
#include "core/support/digest.h"

#include <QtEndian>

namespace weir::dedupe {

/// Counts a key's messages that come in a row under one message id. Without sequence numbers only
/// this tells the last of A, B, A from a redelivery of the first.
struct Turn
{
    static constexpr int countBits = 16;

    std::int64_t packed = 0; ///< A hash of the id, and then the count.

    static Turn firstOf(const Value &messageId)
    {
        const auto hash = qFromLittleEndian<quint32>(Digest::of(messageId.encoded()).bytes.data());
        return {std::int64_t(hash >> 1) << countBits};
    }

    std::int64_t count() const { return packed & ((1 << countBits) - 1); }

    /// Of a first turn, given the key's last one.
    Turn following(Turn last, bool isAnotherMessage) const
    {
        if (last.packed - last.count() != packed)
            return *this;
        return {packed + Turn{last.count() + (isAnotherMessage ? 1 : 0)}.count()};
    }
};

} // namespace weir::dedupe
