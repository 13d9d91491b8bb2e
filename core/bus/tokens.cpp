#include "core/bus/tokens.h"

#include "core/dialect/names.h"
#include "core/dialect/sas_token.h"

namespace weir::bus {

Tokens::Tokens(Connection &connection, std::unique_ptr<RequestChannel> channel,
               Milliseconds lifetime)
    : m_connection(connection), m_channel(std::move(channel)), m_lifetime(lifetime)
{}

Result<std::unique_ptr<Tokens>> Tokens::open(Connection &connection, Milliseconds lifetime)
{
    WEIR_ASSIGN(auto channel, RequestChannel::open(connection, dialect::tokenNode));
    return std::unique_ptr<Tokens>(new Tokens(connection, std::move(channel), lifetime));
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
        const Milliseconds due = token.reply.result() ? m_lifetime / 2 : m_lifetime / 100;
        if (now() - token.putAt >= due)
            token = put(address);
    }
}

Tokens::Token Tokens::put(const std::string &address)
{
    const dialect::Endpoint &endpoint = m_connection.endpoint();
    const std::string audience = fmt::format("sb://{}/{}", endpoint.authority(), address);
    const Timestamp time = now();
    proton::message message(dialect::sasToken(endpoint, audience, time + m_lifetime));
    message.properties().put("type", dialect::sasTokenType);
    message.properties().put("name", audience);
    return {m_channel->request(dialect::operation::putToken, std::move(message)), time};
}

} // namespace weir::bus
