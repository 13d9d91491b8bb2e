#pragma once

#include "core/support/threads/guarded.h"

#include "tests/support/scratch.h"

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

    enum class Tls { Off, SelfSigned };

    explicit WebServer(std::function<Response(const Request &)> answer, Tls tls = Tls::Off);

    std::string url() const;
    std::string caFile() const { return m_folder.path("certificate.pem"); }
    const std::vector<Request> &requests() const { return m_requests; }

private:
    void read(QTcpSocket &client);

    std::function<Response(const Request &)> m_answer;
    std::vector<Request> m_requests;
    Tls m_tls;
    Scratch m_folder;
    std::unique_ptr<QTcpServer> m_listener;
};

} // namespace weir::testing
