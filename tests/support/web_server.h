#pragma once

#include "core/base/guarded.h"

#include <QTcpServer>

#include <map>

namespace weir::testing {

/// An HTTP/1.1 server on loopback. It answers while its thread's event loop runs.
class WebServer
{
public:
    struct Request
    {
        std::string line;
        std::map<std::string, std::string> headers; ///< Names in lower case.
        std::string body;
    };
    struct Response
    {
        int status = 200; ///< 0 closes the connection, and -1 never answers.
        std::string body;
        std::string header; ///< "Name: value"
    };

    explicit WebServer(std::function<Response(const Request &)> answer);

    std::string url() const;
    const std::vector<Request> &requests() const { return m_requests; }

private:
    void read(QTcpSocket &client);

    std::function<Response(const Request &)> m_answer;
    std::vector<Request> m_requests;
    QTcpServer m_listener;
};

} // namespace weir::testing
