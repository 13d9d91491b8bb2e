#include "core/bus/servicebus/tokens.h"

#include "core/bus/dialect/names.h"
#include "core/bus/servicebus/credentials.h"

namespace weir::servicebus {

Tokens::Tokens(bus::Connection &connection, std::unique_ptr<RequestChannel> channel)
    : m_connection(connection), m_channel(std::move(channel))
{
    m_renewals.callOnTimeout([this] { renew(); });
    m_renewals.start(100);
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
        if (!token.reply.ready() || !m_connection.isOpen())
            continue;
        // Wall time, unlike steady time, goes on while a laptop sleeps.
        const Milliseconds retryAfter = std::min<Milliseconds>(
            m_connection.options().tokenLifetime / 100, std::chrono::seconds(5));
        if (now() >= (token.reply.result() ? token.renewAt : token.putAt + retryAfter))
            token = put(address);
    }
}

Tokens::Token Tokens::put(const std::string &address)
{
    const bus::Endpoint &endpoint = m_connection.endpoint();
    const std::string audience = fmt::format("sb://{}/{}", endpoint.authority(), address);
    const Result<Credential> credential = credentialFor(
        endpoint, audience, m_connection.options().tokenLifetime, m_connection.options().stop);
    if (!credential)
        return {RequestChannel::Reply::of(Failure(credential.error())), now()};
    proton::message message(credential->token);
    message.properties().put("type", credential->type);
    message.properties().put("name", audience);
    return {m_channel->request(dialect::operation::putToken, std::move(message)), now(),
            credential->renewAt};
}

} // namespace weir::servicebus
