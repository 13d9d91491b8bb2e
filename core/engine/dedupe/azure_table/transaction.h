#pragma once

#include "core/support/result.h"

#include <vector>

namespace weir::tables {

/// The two keys of an entity. They hold only letters, digits and `-._~`.
struct Address
{
    std::string partition;
    std::string row;

    /// "table(PartitionKey='p',RowKey='r')"
    std::string pathIn(const std::string &table) const;
};

/// It happens only if the entity is as it was read.
struct Write
{
    Address address;
    std::string entity;  ///< As JSON.
    std::string etag;    ///< Empty if there must be no such entity yet.
    bool merges = false; ///< The properties that it does not name then stay.
};

/// An entity-group transaction: writes to one partition that happen together or not at all.
class Transaction
{
public:
    /// Fewer, if they would pass the service's limit of 4 MiB.
    static constexpr std::size_t mostWrites = 100;
    static constexpr const char *contentType = "multipart/mixed; boundary=batch_weir";

    bool hasRoomFor(const Write &write) const;
    void add(Write write);
    std::size_t size() const { return m_writes.size(); }

    std::string encode(const std::string &serviceUrl, const std::string &table) const;

private:
    std::vector<Write> m_writes;
    std::size_t m_bytes = 0;
};

/// What the service's answer to a transaction holds.
struct TransactionReply
{
    int status = 0; ///< Of the write that failed, if one did. 0 if it has none.
    std::vector<std::string> etags;

    static TransactionReply parse(const std::string &body);
};

} // namespace weir::tables
