#pragma once

#include "core/support/http/way.h"
#include "core/support/time.h"

#include <QNetworkRequest>

#include <map>
#include <memory>
#include <vector>

namespace weir::http {

/// The condition when a server took a request, and then gave no whole answer.
constexpr const char *brokeOff = "weir:broke-off";

struct Request
{
    const char *verb;
    QNetworkRequest head; ///< Only its URL and its headers count.
    std::string body;
};

struct Answer
{
    int status = 0;
    std::string body;
    std::map<std::string, std::string> headers; ///< Names in lower case.
    bool isCut = false;                         ///< The body is longer than the client reads.

    std::string header(const std::string &name) const;
    /// Of a header that holds an HTTP date.
    std::optional<Timestamp> timeIn(const std::string &name) const;
};

/// HTTP requests that block. If the calling thread has an event loop, that runs meanwhile.
///
/// Any status is an answer. It keeps no cookies and follows no redirect, which would carry a token
/// to another host. It keeps its connections, and if one of those closes without a word of an
/// answer, it sends the request again on a new one.
class Client
{
public:
    struct Options
    {
        Way way;
        Milliseconds timeout = std::chrono::seconds(10); ///< Of a silence. Zero is none.
        /// So much of a body is read. Without it, one beyond 512 MiB is an error.
        std::optional<qint64> cutsAt;
    };

    explicit Client(Options options);
    ~Client();

    Result<Answer> send(const Request &request, const std::stop_token &stop);
    /// Up to 48 are under way at once. After a request that gets no answer, those that have not
    /// started fail with it.
    std::vector<Result<Answer>> sendAll(const std::vector<Request> &requests,
                                        const std::stop_token &stop);

private:
    class Pool;

    std::unique_ptr<Pool> m_pool;
};

} // namespace weir::http
