#include "core/operations/monitoring/metrics_server.h"

#include "core/operations/monitoring/alert_monitor.h"
#include "core/support/error_text.h"
#include "core/support/threads/event_loop.h"
#include "core/support/threads/future.h"

#include <QHttpServer>
#include <QNetworkProxy>
#include <QTcpServer>

namespace weir::monitoring {

Result<std::unique_ptr<MetricsServer>> MetricsServer::start(const std::string &address,
                                                            const AlertMonitor &monitor)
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

    const Future<quint16> started;
    auto server = std::make_unique<MetricsServer>();
    server->m_worker = std::make_unique<Worker>("metrics server", [=, &monitor](
                                                                      const std::stop_token &stop) {
        QHttpServer http;
        http.route("/metrics", QHttpServerRequest::Method::Get, [&monitor] {
            const std::optional<std::string> page = monitor.prometheusText();
            return page ? QHttpServerResponse("text/plain; version=0.0.4; charset=utf-8",
                                              QByteArray::fromStdString(*page))
                        : QHttpServerResponse(QHttpServerResponder::StatusCode::ServiceUnavailable);
        });
        http.route("/healthz", QHttpServerRequest::Method::Get, [&monitor] {
            using Status = QHttpServerResponder::StatusCode;
            const metrics::Health health = monitor.health();
            return QHttpServerResponse(
                "application/json",
                QByteArray::fromStdString(json::compact(health.toJson()) + '\n'),
                health.isGood() ? Status::Ok : Status::ServiceUnavailable);
        });
        auto *listener = new QTcpServer(&http);
        listener->setProxy(QNetworkProxy::NoProxy);
        if (!listener->listen(interface, port))
            return started.resolve(fail(ErrorKind::Refused, "Cannot serve metrics on {}: {}.",
                                        address, errorTextOf(*listener)));
        http.bind(listener);
        started.resolve(listener->serverPort());
        QEventLoop loop;
        runUnlessStopped(loop, stop);
    });
    WEIR_ASSIGN(const quint16 chosen, started.result());
    QUrl url("http://host/metrics");
    url.setHost(interface.toString());
    url.setPort(chosen);
    server->m_url = url.toString().toStdString();
    return server;
}

} // namespace weir::monitoring
