#include "core/operations/monitoring/metrics_server.h"

#include "core/operations/monitoring/alert_monitor.h"
#include "core/support/threads/event_loop.h"

#include <QHttpServer>
#include <QNetworkProxy>
#include <QTcpServer>

#include <future>

namespace weir::monitoring {

Result<std::unique_ptr<MetricsServer>> MetricsServer::start(const std::string &address,
                                                            const AlertMonitor &watch)
{
    const QString text = QString::fromStdString(address);
    const QString host =
        text.contains(':') ? text.section(':', 0, -2).remove('[').remove(']') : QString();
    const QHostAddress interface = host.isEmpty() || host == "localhost"
                                       ? QHostAddress(QHostAddress::LocalHost)
                                       : QHostAddress(host);
    bool isPort = false;
    const quint16 port = text.section(':', -1).toUShort(&isPort);
    if (!isPort || interface.isNull())
        return fail(
            ErrorKind::BadInput,
            "The metrics' address is a port, or an IP address and a port such as 0.0.0.0:9464.");

    const auto started = std::make_shared<std::promise<Result<quint16>>>();
    std::future<Result<quint16>> listening = started->get_future();
    auto server = std::make_unique<MetricsServer>();
    server->m_worker = std::make_unique<Worker>("metrics server", [=, &watch](
                                                                      const std::stop_token &stop) {
        QHttpServer http;
        http.route("/metrics", QHttpServerRequest::Method::Get, [&watch] {
            const std::optional<std::string> page = watch.prometheusText();
            return page ? QHttpServerResponse("text/plain; version=0.0.4; charset=utf-8",
                                              QByteArray::fromStdString(*page))
                        : QHttpServerResponse(QHttpServerResponder::StatusCode::ServiceUnavailable);
        });
        auto *listener = new QTcpServer(&http);
        listener->setProxy(QNetworkProxy::NoProxy);
        if (!listener->listen(interface, port))
            return started->set_value(fail(ErrorKind::Refused, "Cannot serve metrics on {}: {}.",
                                           address, listener->errorString().toStdString()));
        http.bind(listener);
        started->set_value(listener->serverPort());
        QEventLoop loop;
        runUnlessStopped(loop, stop);
    });
    WEIR_ASSIGN(const quint16 chosen, listening.get());
    QUrl url("http://host/metrics");
    url.setHost(interface.toString());
    url.setPort(chosen);
    server->m_url = url.toString().toStdString();
    return server;
}

} // namespace weir::monitoring
