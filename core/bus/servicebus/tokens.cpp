#include "core/bus/servicebus/tokens.h"

#include "core/bus/servicebus/credentials.h"
#include "core/bus/dialect/names.h"

namespace weir::bus {

Tokens::Tokens(Connection &connection, std::unique_ptr<RequestChannel> channel,
               Milliseconds lifetime)
    : m_connection(connection), m_channel(std::move(channel)), m_lifetime(lifetime)
{}

Result<std::unique_ptr<Tokens>> Tokens::open(Connection &connection, Milliseconds lifetime,
                                             std::stop_token stop)
{
    WEIR_ASSIGN(auto channel, RequestChannel::open(connection, dialect::tokenNode));
    std::unique_ptr<Tokens> tokens(new Tokens(connection, std::move(channel), lifetime));
    tokens->m_stop = std::move(stop);
    return tokens;
}

Result<> Tokens::authorize(const std::string &address)
{
    if (m_tokens.contains(address))
        return {};
    Token token = put(address);
    WEIR_TRY(m_connection.await(token.reply));
    m_tokens.emplace(address, std::move(token));
    return {};
}

void Tokens::renew()
{
    for (auto &[address, token] : m_tokens) {
        if (!token.reply.ready())
            continue;
        // Wall time, unlike steady time, goes on while a laptop sleeps.
        const Milliseconds retryAfter =
            std::min<Milliseconds>(m_lifetime / 100, std::chrono::seconds(5));
        if (now() >= (token.reply.result() ? token.renewAt : token.putAt + retryAfter))
            token = put(address);
    }
}

Tokens::Token Tokens::put(const std::string &address)
{
    const dialect::Endpoint &endpoint = m_connection.endpoint();
    const std::string audience = fmt::format("sb://{}/{}", endpoint.authority(), address);
    const Result<Credential> credential = credentialFor(endpoint, audience, m_lifetime, m_stop);
    if (!credential)
        return {RequestChannel::Reply::of(Failure(credential.error())), now()};
    proton::message message(credential->token);
    message.properties().put("type", credential->type);
    message.properties().put("name", audience);
    return {m_channel->request(dialect::operation::putToken, std::move(message)), now(),
            credential->renewAt};
}

} // namespace weir::bus
