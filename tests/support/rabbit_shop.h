#pragma once

#include "tests/support/desk.h"
#include "tests/support/rabbit.h"
#include "tests/support/testing.h"

namespace weir::testing {

/// A RabbitMQ that others built, whose applications speak AMQP 0-9-1.
class RabbitShop : public Rabbit
{
public:
    explicit RabbitShop(int version);

    /// Runs tests/interop/shop.py.
    std::vector<json::Node> shop(Texts arguments) const;
    /// From a desk with no project. The URL names the management API, unless one is given.
    Program::Ending ctl(Texts arguments, const std::string &url = {}) const;
    std::string countOf(const std::string &queue, const std::string &count,
                        const std::string &url = {}) const;
    /// Runs that command of the shop, and rejects all that the queue then has.
    void deadLetter(const std::string &queue, const Texts &command) const;
};

} // namespace weir::testing
