#pragma once

#include "core/message/value.h"

#include <amqp.h>

// Between the values in a table of AMQP 0-9-1 and those of AMQP 1.0.
namespace weir::amqp091 {

/// Owns the memory that librabbitmq's structures point to.
class Pool
{
public:
    Pool() { init_amqp_pool(&m_pool, 2048); }
    Pool(const Pool &) = delete;
    Pool &operator=(const Pool &) = delete;
    ~Pool() { empty_amqp_pool(&m_pool); }

    amqp_pool_t *get() { return &m_pool; }
    amqp_bytes_t copy(std::string_view bytes);

private:
    amqp_pool_t m_pool{};
};

inline std::string_view viewOf(amqp_bytes_t bytes)
{
    return {static_cast<const char *>(bytes.bytes), bytes.len};
}

/// librabbitmq only reads them.
inline amqp_bytes_t bytesOf(std::string_view text)
{
    return {text.size(), const_cast<char *>(text.data())};
}

Properties entriesOf(const amqp_table_t &table);
/// A value of a type that AMQP 0-9-1 lacks becomes text.
amqp_table_t tableOf(const Properties &entries, Pool &pool);
/// Whether `tableOf` keeps its type and all of its value. What is in a list or map is not looked
/// at.
bool hasFieldType(const Value &value);
bool isNested(const Value &value);

/// Some applications count nanoseconds, which no time of AMQP 1.0 can hold.
Value timeFromSeconds(std::uint64_t seconds);
std::optional<std::uint64_t> secondsOf(const Value &time);

} // namespace weir::amqp091
