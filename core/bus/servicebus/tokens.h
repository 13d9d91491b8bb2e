#pragma once

#include "core/bus/servicebus/request_channel.h"

namespace weir::bus {

/// Puts a connection's tokens through `$cbs`, and puts them again before they expire.
class Tokens
{
public:
    static Result<std::unique_ptr<Tokens>> open(Connection &connection, Milliseconds lifetime,
                                                std::stop_token stop = {});

    Result<> authorize(const std::string &address);
    void renew();

private:
    struct Token
    {
        RequestChannel::Reply reply;
        Timestamp putAt;
        Timestamp renewAt;
    };

    Tokens(Connection &connection, std::unique_ptr<RequestChannel> channel, Milliseconds lifetime);
    Token put(const std::string &address);

    Connection &m_connection;
    std::unique_ptr<RequestChannel> m_channel;
    Milliseconds m_lifetime;
    std::stop_token m_stop;
    std::map<std::string, Token> m_tokens;
};

} // namespace weir::bus
