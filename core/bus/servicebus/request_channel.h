#pragma once

#include "core/bus/amqp/control.h"
#include "core/bus/sending_link.h"

namespace weir::servicebus {

/// The pair of links to `$cbs` or to an entity's `$management` node.
class RequestChannel : private bus::Link
{
public:
    /// The body of a reply with a good status.
    using Reply = Future<proton::value>;

    static Result<std::unique_ptr<RequestChannel>> open(bus::Connection &connection,
                                                        const std::string &node);

    Reply request(const char *operation, proton::message message);

private:
    struct Outstanding
    {
        bus::Answer transfer;
        Reply reply;
    };

    RequestChannel(bus::Connection &connection, std::unique_ptr<bus::SendingLink> requests);

    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    void keepHouse() override;
    bool makeWay(const Error &reason) override
    {
        abort(reason); // What crossed the detach on the wire fails, and the link lives on.
        return true;
    }

    std::unique_ptr<bus::SendingLink> m_requests;
    std::string m_replyAddress = name(); ///< It outlasts the link's name.
    std::map<std::string, Outstanding> m_outstanding;
    std::uint64_t m_nextId = 0;
};

} // namespace weir::servicebus
