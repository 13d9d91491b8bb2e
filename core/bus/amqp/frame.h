#pragma once

#include "core/message/encoding.h"

#include <cstdint>

namespace weir::amqp {

constexpr std::size_t frameHeaderBytes = 8;

/// For the little that Proton reads and does not tell.
class Frame
{
public:
    enum class Kind { Other, Begin = 0x11, Transfer = 0x14, Disposition = 0x15 };

    Frame() = default;
    /// The bytes must outlive it.
    explicit Frame(std::string_view bytes);

    /// A whole frame without a payload.
    static std::string encode(std::uint16_t channel, Kind kind, const encoding::Slices &fields);

    Kind kind() const { return m_kind; }
    std::uint16_t channel() const { return m_channel; }
    // Each is empty if the performative has no such field.
    std::optional<std::uint32_t> number(std::size_t index) const;
    std::optional<bool> flag(std::size_t index) const;

    /// Proton 0.37 discards a transfer's message-format, the only mark of an SDK's batch.
    bool beginsBatch() const;

private:
    std::string_view field(std::size_t index) const;

    Kind m_kind = Kind::Other;
    std::uint16_t m_channel = 0;
    std::string_view m_fields = encoding::null;
};

} // namespace weir::amqp
