#include "core/operations/monitoring/webhook.h"

#include "core/project/workspace/workspace.h"
#include "core/support/http/client.h"
#include "core/support/json/node.h"
#include "core/support/retry.h"

namespace weir::monitoring {
namespace {

// Chat services show `text`, and take what is in angle brackets for a mention or a link.
std::string payloadOf(const metrics::Alert &alert, const std::string &busName)
{
    const std::string line =
        fmt::format("{}Weir on {}: {}", alert.isFiring ? "" : "Resolved. ", busName, alert.text);
    return json::compact(
        json::Node::object()
            .add("text",
                 QString::fromStdString(line).replace('<', "‹").replace('>', "›").toStdString())
            .add("alert", alert.kind)
            .add("subject", alert.subject)
            .add("state", alert.isFiring ? "firing" : "resolved")
            .add("bus", busName)
            .add("time", isoText(alert.time)));
}

} // namespace

Result<> post(const workspace::Workspace &workspace, const metrics::Alert &alert,
              const std::stop_token &stop)
{
    const project::AlertSettings &settings = workspace.project().alerts;
    const std::string variable = settings.webhookVariable();
    const QUrl url(variable.empty() ? QString::fromStdString(settings.webhook)
                                    : qEnvironmentVariable(variable.c_str()));
    if (!url.scheme().startsWith("http") || url.host().isEmpty())
        return fail(
            ErrorKind::BadInput,
            "An alert was not sent: the webhook's variable holds no http:// or https:// address.");
    QNetworkRequest request(url);
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");

    http::Client client({workspace.wayTo(url)});
    for (Backoff backoff(std::chrono::minutes(1));;) {
        // Without the stop, so that a last alert still goes out while the program ends.
        const Result<http::Answer> answer =
            client.send({"POST", request, payloadOf(alert, workspace.busName())}, {});
        if (answer && answer->status / 100 == 2)
            return {};
        const Error error =
            !answer ? answer.error()
                    : Error{answer->status >= 500 || answer->status == 429 ? ErrorKind::Transient
                                                                           : ErrorKind::Refused,
                            fmt::format("It answered HTTP {}.", answer->status)};
        if (!backoff.waitAfter(error, stop))
            return fail(error.kind, "An alert did not reach the webhook. {}", error.message);
    }
}

} // namespace weir::monitoring
