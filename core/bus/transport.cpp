#include "core/bus/transport.h"

#include "core/bus/dialect/message_limits.h"
#include "core/bus/log_reader.h"
#include "core/bus/management.h"
#include "core/bus/receiving_link.h"
#include "core/bus/sending_link.h"
#include "core/support/text.h"

#include <QUrl>

namespace weir::bus {

std::string Transport::textOf(const Endpoint &endpoint) const
{
    const auto encoded = [](const std::string &text) {
        return QByteArray::fromStdString(text).toPercentEncoding("*").toStdString();
    };
    std::string url = endpoint.useTls ? "amqps://" : "amqp://";
    if (!endpoint.keyName.empty())
        url += fmt::format("{}:{}@", encoded(endpoint.keyName), encoded(endpoint.key));
    url += endpoint.authority()
           + (endpoint.virtualHost.empty() ? "" : '/' + encoded(endpoint.virtualHost));
    std::vector<std::string> options;
    for (const auto &[name, value] :
         {std::pair("dialect", dialect()), std::pair("ca_file", endpoint.caFile),
          std::pair("proxy", endpoint.proxy), std::pair("management", endpoint.managementUrl)}) {
        if (!value.empty())
            options.push_back(fmt::format("{}={}", name, encoded(value)));
    }
    return options.empty() ? url : url + '?' + joined(options, "&");
}

std::string Transport::identityOf(const Endpoint &endpoint) const
{
    const bool isUsualPort = endpoint.port == plainPort || endpoint.port == tlsPort;
    return fmt::format("amqp-{}-{}", caseFolded(isUsualPort ? endpoint.host : endpoint.authority()),
                       endpoint.virtualHost);
}

Result<QUrl> Transport::webSocketUrl(const Endpoint &) const
{
    return fail(ErrorKind::BadInput, "Weir uses WebSockets only with Service Bus.");
}

std::string Transport::nodeOf(const dialect::Layout &layout, const std::string &address) const
{
    const auto written = layout.addresses.find(layout.spelt(address).text());
    return written == layout.addresses.end() ? address : written->second;
}

Transport::Greeting Transport::greetingFor(const Endpoint &endpoint) const
{
    return {endpoint.virtualHost.empty() ? endpoint.host : endpoint.virtualHost, endpoint.keyName};
}

std::string Transport::signInAdvice(const Endpoint &) const
{
    return "Check the user, the password and the virtual host.";
}

Result<std::unique_ptr<Sender>> Transport::openSender(Connection &connection,
                                                      const std::string &address) const
{
    return SendingLink::open(connection, address);
}

Result<std::unique_ptr<Source>> Transport::openSource(Connection &connection,
                                                      const std::string &address, Source::Use,
                                                      const Source::Handlers &handlers) const
{
    return ReceivingLink::open(connection, address, handlers);
}

// A link without credit gets no message.
Result<> Transport::checkMayListen(Connection &connection, const std::string &address) const
{
    WEIR_TRY(connection.authorize(address));
    WEIR_TRY(ReceivingLink::open(connection, address, {}));
    return {};
}

Result<std::unique_ptr<Catalog>> Transport::openCatalog(const Catalog::Access &) const
{
    return fail(ErrorKind::Refused,
                "{} neither lists nor counts its entities, and Weir cannot create them. Use the "
                "broker's own tools.",
                can.name);
}

Result<std::unique_ptr<Management>> Transport::openManagement(Connection &,
                                                              const std::string &) const
{
    return fail(ErrorKind::Refused, "{} has no peek, scheduling or deferral.", can.name);
}

Result<std::unique_ptr<LogReader>> Transport::openLog(Connection &, const dialect::TeamLog &,
                                                      Timestamp) const
{
    return fail(ErrorKind::Refused, "{} has no safe way for several to read one message.",
                can.name);
}

Result<> Transport::checkMayHold(Connection &, const std::string &) const
{
    if (can.safePeek)
        return {};
    return fail(ErrorKind::Refused,
                "{} has no safe way to look at messages. Use the broker's own tools.", can.name);
}

std::int64_t Transport::earlierDeliveries(const Message &message) const
{
    return message.header(Message::HeaderField::DeliveryCount).asInteger().value_or(0);
}

Result<> Transport::checkMessage(const Message &message, std::size_t maxBytes) const
{
    return message.size() > maxBytes ? dialect::checkSize(message, maxBytes) : Result<>();
}

// How a broker words its refusal of transactions is not known.
ErrorKind Transport::meaningOf(const Error &error, Occasion occasion) const
{
    return occasion == Occasion::CoordinatorRefused && error.kind == ErrorKind::Transient
               ? ErrorKind::Refused
               : error.kind;
}

} // namespace weir::bus
