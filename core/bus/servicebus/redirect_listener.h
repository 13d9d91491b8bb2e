#pragma once

#include "core/support/time.h"

#include <QEventLoop>
#include <QTcpServer>

#include <optional>

namespace weir::servicebus {

/// Where the browser comes back to after a sign-in. It listens on loopback only, and is owned by
/// one worker thread.
class RedirectListener
{
public:
    /// A request without this `state` is turned away, and does not end the wait.
    explicit RedirectListener(const std::string &state);

    /// Gives the redirect URI.
    Result<std::string> listen();
    /// Blocks until the browser brings an authorization code, or a refusal.
    Result<std::string> awaitCode(std::chrono::minutes timeout, const std::stop_token &stop);

private:
    void accept(QTcpServer &server);
    void read(QTcpSocket &browser);

    QString m_state;
    std::optional<Result<std::string>> m_outcome;
    QEventLoop m_loop;
    QTcpServer m_overIpv4;
    QTcpServer m_overIpv6;
};

} // namespace weir::servicebus
