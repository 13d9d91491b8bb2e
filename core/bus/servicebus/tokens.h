#pragma once

#include "core/bus/servicebus/request_channel.h"
#include <QTimer>

namespace weir::servicebus {

/// Puts a connection's tokens through `$cbs`, and puts them again before they expire.
class Tokens
{
public:
    Tokens(bus::Connection &connection, std::unique_ptr<RequestChannel> channel);

    Result<> authorize(const std::string &address);

private:
    struct Token
    {
        RequestChannel::Reply reply;
        Timestamp putAt;
        Timestamp renewAt;
    };

    void renew();
    Token put(const std::string &address);

    bus::Connection &m_connection;
    std::unique_ptr<RequestChannel> m_channel;
    QTimer m_renewals;
    std::map<std::string, Token> m_tokens;
};

} // namespace weir::servicebus
