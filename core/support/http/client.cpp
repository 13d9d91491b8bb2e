#include "core/support/http/client.h"

#include "core/support/http/transfer.h"

#include <QAbstractEventDispatcher>
#include <QDateTime>
#include <QEventLoop>
#include <QSslConfiguration>

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>

namespace weir::http {
namespace {

constexpr std::size_t mostLanes = 48;
constexpr int silenceCheckMs = 250;

} // namespace

/// The connections, and the transfers that use them. Any thread may call; callers take turns.
class Client::Pool
{
public:
    explicit Pool(Options options) : m_options(std::move(options))
    {
        [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
        m_multi = curl_multi_init();
        curl_multi_setopt(m_multi, CURLMOPT_MAXCONNECTS, long(mostLanes));
        curl_multi_setopt(m_multi, CURLMOPT_PIPELINING, long(CURLPIPE_NOTHING));
    }
    Pool(const Pool &) = delete;
    Pool &operator=(const Pool &) = delete;
    ~Pool() { curl_multi_cleanup(m_multi); }

    std::vector<Result<Answer>> run(const std::vector<Request> &requests,
                                    const std::stop_token &stop)
    {
        const std::scoped_lock turn(m_mutex);
        const std::stop_callback wake(stop, [this] { curl_multi_wakeup(m_multi); });
        while (!stop.stop_requested()) {
            while (hasRoomFor(requests))
                start(requests[m_answers.size()]);
            if (m_busy.empty())
                break;
            int running = 0;
            curl_multi_perform(m_multi, &running);
            if (!finishThoseThatEnded())
                curl_multi_poll(m_multi, nullptr, 0, silenceCheckMs, nullptr);
        }
        while (!m_busy.empty())
            finish(m_busy.begin(), CURLE_ABORTED_BY_CALLBACK);
        if (const std::optional<Error> failure = std::exchange(m_firstFailure, {})) {
            m_answers.resize(requests.size(), Failure(*failure));
            m_server.clear(); // The machine may be on another network, with another proxy.
        }
        if (stop.stop_requested())
            m_answers.assign(requests.size(), fail(ErrorKind::Cancelled, "Stopped."));
        return std::exchange(m_answers, {});
    }

private:
    struct Lane
    {
        explicit Lane(const Options &options) : transfer(options) {}

        Transfer transfer;
        std::size_t request = 0;
    };
    using Lanes = std::list<Lane>;

    bool hasRoomFor(const std::vector<Request> &requests) const
    {
        return m_busy.size() < mostLanes && m_answers.size() < requests.size() && !m_firstFailure;
    }

    // Asking the system for its proxy takes longer than a request, so it is done once.
    Result<> findWayTo(const QUrl &url)
    {
        const QUrl server = url.adjusted(QUrl::RemovePath | QUrl::RemoveQuery);
        if (server == m_server && !m_server.isEmpty())
            return {};
        if (url.scheme() == "https" && !m_options.way.caFile.empty())
            WEIR_TRY(m_options.way.tls());
        m_proxy = m_options.way.networkProxy();
        if (m_proxy.type() == QNetworkProxy::DefaultProxy)
            m_proxy = QNetworkProxyFactory::proxyForQuery(QNetworkProxyQuery(url))
                          .value(0, QNetworkProxy::NoProxy);
        m_server = server;
        return {};
    }

    void start(const Request &request)
    {
        if (const Result<> way = findWayTo(request.head.url()); !way) {
            m_firstFailure = way.error();
            return;
        }
        if (m_idle.empty())
            m_idle.emplace_back(m_options);
        m_busy.splice(m_busy.end(), m_idle, m_idle.begin());
        Lane &lane = m_busy.back();
        lane.request = m_answers.size();
        m_answers.emplace_back();
        lane.transfer.prepare(request, m_proxy);
        if (curl_multi_add_handle(m_multi, lane.transfer.handle()) != CURLM_OK)
            finish(std::prev(m_busy.end()), CURLE_FAILED_INIT);
    }

    bool finishThoseThatEnded()
    {
        const std::size_t before = m_busy.size();
        int left = 0;
        while (const CURLMsg *ended = curl_multi_info_read(m_multi, &left)) {
            const auto handleOf = [](const Lane &lane) { return lane.transfer.handle(); };
            finish(std::ranges::find(m_busy, ended->easy_handle, handleOf), ended->data.result);
        }
        for (auto next = m_busy.begin(); next != m_busy.end();) {
            if (const auto lane = next++; lane->transfer.hasTimedOut())
                finish(lane, CURLE_OPERATION_TIMEDOUT);
        }
        return m_busy.size() < before;
    }

    void finish(Lanes::iterator lane, CURLcode code)
    {
        curl_multi_remove_handle(m_multi, lane->transfer.handle());
        Result<Answer> &answer = m_answers[lane->request];
        answer = lane->transfer.finish(code);
        if (!answer && !m_firstFailure)
            m_firstFailure = answer.error();
        m_idle.splice(m_idle.begin(), m_busy, lane);
    }

    const Options m_options;
    std::mutex m_mutex;
    CURLM *m_multi = nullptr;
    Lanes m_idle;
    Lanes m_busy;
    QUrl m_server; ///< The one that the proxy is for.
    QNetworkProxy m_proxy;
    std::vector<Result<Answer>> m_answers;
    std::optional<Error> m_firstFailure;
};

std::string Answer::header(const std::string &name) const
{
    const auto found = headers.find(name);
    return found == headers.end() ? std::string() : found->second;
}

std::optional<Timestamp> Answer::timeIn(const std::string &name) const
{
    const QDateTime time = QDateTime::fromString(
        QString::fromStdString(header(name)).replace("GMT", "+0000"), Qt::RFC2822Date);
    return time.isValid() ? std::optional(fromUnixMs(time.toMSecsSinceEpoch())) : std::nullopt;
}

Client::Client(Options options) : m_pool(std::make_unique<Pool>(std::move(options))) {}

Client::~Client() = default;

Result<Answer> Client::send(const Request &request, const std::stop_token &stop)
{
    return std::move(sendAll({request}, stop).front());
}

// A handler's thread has no event loop, and so pays for nothing but its request.
std::vector<Result<Answer>> Client::sendAll(const std::vector<Request> &requests,
                                            const std::stop_token &stop)
{
    if (!QAbstractEventDispatcher::instance())
        return m_pool->run(requests, stop);
    std::vector<Result<Answer>> answers;
    QEventLoop loop;
    std::thread helper([&] {
        answers = m_pool->run(requests, stop);
        QMetaObject::invokeMethod(&loop, "quit", Qt::QueuedConnection);
    });
    loop.exec();
    helper.join();
    return answers;
}

} // namespace weir::http
