#pragma once

#include "core/dialect/endpoint.h"

#include <QNetworkRequest>

#include <map>
#include <memory>
#include <stop_token>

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

    explicit Web(std::stop_token stop);
    ~Web();

    /// Takes the CA file and the proxy of `way`. Any status is an answer, and no redirect is
    /// followed, since that would carry a token to another host. Errors name only the host.
    Result<Answer> send(const char *verb, QNetworkRequest request, const std::string &body = {},
                        const dialect::Endpoint &way = {});

private:
    std::stop_token m_stop;
    std::unique_ptr<QNetworkAccessManager> m_network;
};

} // namespace weir::bus
