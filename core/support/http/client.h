#pragma once

#include "core/bus/endpoint.h"

#include <QNetworkRequest>

#include <chrono>
#include <map>
#include <memory>
#include <stop_token>
#include <vector>

class QNetworkAccessManager;

namespace weir::bus {

/// HTTP requests that block. Owned by one worker thread, whose event loop runs meanwhile.
class Web
{
public:
    struct Answer
    {
        int status = 0;
        std::string body;
        std::map<std::string, std::string> headers; ///< Names in lower case.
    };

    struct Request
    {
        const char *verb;
        QNetworkRequest head;
        std::string body;
    };

    explicit Web(std::stop_token stop,
                 std::chrono::milliseconds timeout = std::chrono::seconds(10));
    ~Web();

    /// Takes the CA file and the proxy of `way`. Any status is an answer, and no redirect is
    /// followed, since that would carry a token to another host. Errors name only the host.
    Result<Answer> send(const char *verb, const QNetworkRequest &request,
                        const std::string &body = {}, const dialect::Endpoint &way = {});

    /// As `send`, with up to 48 under way at once. After a request that gets no answer, those that
    /// have not started fail with it.
    std::vector<Result<Answer>> sendAll(const std::vector<Request> &requests,
                                        const dialect::Endpoint &way = {});

private:
    class Flight;

    std::stop_token m_stop;
    std::chrono::milliseconds m_timeout;
    /// Qt gives each no more than six connections to a host.
    std::vector<std::unique_ptr<QNetworkAccessManager>> m_networks;
};

} // namespace weir::bus
