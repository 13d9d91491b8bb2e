#pragma once

#include "core/bus/connection.h"

namespace weir::bus {

/// Keeps a stage's baton on RabbitMQ, in the arguments of a binding to its input that no message
/// takes. That needs no entity, shows in no count, and goes when the queue does. Each call blocks.
class BoundBatons
{
public:
    struct Entry
    {
        std::string token;
        std::string holder;
        std::string location;
    };

    BoundBatons(Connection &connection, const std::string &input);

    /// More than one are left by a failure in the middle of `replace`.
    Result<std::vector<Entry>> read() const;
    Result<> replace(const std::string &token, const std::string &holder) const;

private:
    Connection &m_connection;
    std::string m_queue;
};

} // namespace weir::bus
