#pragma once

#include "core/support/http/client.h"

#include <QNetworkProxy>

#include <curl/curl.h>

#include <array>

namespace weir::http {

/// One of libcurl's handles, which makes one request after another.
class Transfer
{
public:
    explicit Transfer(const Client::Options &options);
    Transfer(const Transfer &) = delete;
    Transfer &operator=(const Transfer &) = delete;
    ~Transfer();

    CURL *handle() const { return m_handle; }
    /// The request must last until `finish`.
    void prepare(const Request &request, const QNetworkProxy &proxy);
    /// Whether no byte has come or gone for as long as the options allow. Call it often.
    bool hasTimedOut();
    Result<Answer> finish(CURLcode code);

private:
    static std::size_t takeBody(char *bytes, std::size_t, std::size_t size, void *transfer);

    void setTrust();
    void setProxy(const QNetworkProxy &proxy);
    void setHeaders(const Request &request);
    Error causeOf(CURLcode code) const;
    Failure unreachable(CURLcode code) const;

    const Client::Options &m_options;
    CURL *m_handle;
    curl_slist *m_headers = nullptr;
    QNetworkProxy m_proxy;
    QUrl m_url;
    Answer m_answer;
    std::array<char, CURL_ERROR_SIZE> m_problem{};
    curl_off_t m_bytesMoved = 0;
    std::chrono::steady_clock::time_point m_movedAt;
};

} // namespace weir::http
