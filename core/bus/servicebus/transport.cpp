#include "core/bus/servicebus/transport.h"

#include "core/bus/dialect/message_limits.h"
#include "core/bus/servicebus/atom_catalog.h"
#include "core/bus/servicebus/connection_string.h"
#include "core/bus/servicebus/management_node.h"
#include "core/bus/servicebus/peeked_log.h"
#include "core/bus/servicebus/personal_sign_in.h"
#include "core/bus/servicebus/sas_token.h"
#include "core/bus/servicebus/tokens.h"
#include "core/support/text.h"

namespace weir::servicebus {
namespace {

class ServiceBus : public bus::Transport
{
public:
    ServiceBus()
        : Transport({.name = "Azure Service Bus",
                     .transactions = true,
                     .tiers = true,
                     .locks = true,
                     .positions = true,
                     .safePeek = true,
                     .reasons = true,
                     .counts = true,
                     .listing = true,
                     .closes = true,
                     .sessions = true,
                     .logs = true})
    {}

    Result<std::optional<Endpoint>> readEndpoint(const QString &text) const override
    {
        return readConnectionString(text);
    }

    std::string textOf(const Endpoint &endpoint) const override
    {
        return connectionStringOf(endpoint);
    }

    std::string identityOf(const Endpoint &endpoint) const override
    {
        if (isSandbox(endpoint))
            return endpoint.keyName.substr(
                0, endpoint.keyName.find('.')); // What follows names a right.
        // A namespace is one bus on all its ports; emulators on one machine differ only by port.
        return caseFolded(endpoint.useTls ? endpoint.host : endpoint.authority());
    }

    bool isSandbox(const Endpoint &endpoint) const override
    {
        return endpoint.keyName.starts_with(sandboxKeyPrefix);
    }

    Result<QUrl> webSocketUrl(const Endpoint &endpoint) const override
    {
        QUrl url(QString::fromStdString(webUrlOf(endpoint) + "/$servicebus/websocket"));
        url.setScheme(endpoint.useTls ? "wss" : "ws");
        return url;
    }

    std::string nodeOf(const dialect::Layout &, const std::string &address) const override
    {
        return address;
    }

    Greeting greetingFor(const Endpoint &endpoint) const override { return {endpoint.host}; }

    Result<> signIn(bus::Connection &connection) const override
    {
        WEIR_ASSIGN(auto channel, RequestChannel::open(connection, dialect::tokenNode));
        connection.transportState() = std::make_shared<Tokens>(connection, std::move(channel));
        return {};
    }

    Result<> authorize(bus::Connection &connection, const std::string &address) const override
    {
        return std::any_cast<std::shared_ptr<Tokens>>(connection.transportState())
            ->authorize(address);
    }

    Result<bus::Login> signInPerson(const Endpoint &endpoint, const bus::Invite &invite,
                                    const std::stop_token &stop) const override
    {
        return askPerson(endpoint, invite, stop);
    }

    std::string signInAdvice(const Endpoint &endpoint) const override
    {
        switch (endpoint.signIn) {
        case Endpoint::SignIn::Key:
            break;
        case Endpoint::SignIn::AzureCli:
            return "Run 'az login' with an account of the namespace's tenant.";
        case Endpoint::SignIn::ServicePrincipal:
            return "Check the tenant, the client id and the secret, which may have expired.";
        case Endpoint::SignIn::Browser:
        case Endpoint::SignIn::DeviceCode:
            return endpoint.profileName.empty()
                       ? "Sign in under File > Connect, or run weirctl at a terminal. A profile "
                         "keeps the sign-in for later."
                       : fmt::format(
                           "Sign in with 'weirctl profile sign-in {}', or under File > Connect.",
                           endpoint.profileName);
        case Endpoint::SignIn::ManagedIdentity:
            return "Check that this machine has the identity, and that the identity has a role on "
                   "the namespace. A user-assigned one needs its ClientId.";
        case Endpoint::SignIn::WorkloadIdentity:
            return "Check the tenant and the client id, and that the application's federated "
                   "credential names this service account.";
        }
        return "Copy the connection string afresh from Shared access policies. For one entity's "
               "key, name that entity.";
    }

    Result<std::unique_ptr<bus::Catalog>>
    openCatalog(const bus::Catalog::Access &access) const override
    {
        return std::make_unique<AtomCatalog>(access);
    }

    Result<std::unique_ptr<bus::Management>>
    openManagement(bus::Connection &connection, const std::string &address) const override
    {
        WEIR_ASSIGN(auto channel,
                    RequestChannel::open(connection, dialect::managementAddress(address)));
        return std::make_unique<ManagementNode>(connection, address, std::move(channel));
    }

    Result<std::unique_ptr<bus::LogReader>>
    openLog(bus::Connection &connection, const dialect::TeamLog &log, Timestamp from) const override
    {
        return openPeekedLog(connection, log, from);
    }

    Result<> trimLog(bus::Connection &connection, const dialect::TeamLog &log) const override
    {
        return trimPeekedLog(connection, log);
    }

    encoding::Slices annotations() const override
    {
        using namespace dialect::annotation;
        return {sequenceNumber, enqueuedTime,       lockedUntil,
                messageState,   scheduledTime,      deadLetterSource,
                partitionId,    "x-opt-lock-token", "x-opt-enqueue-sequence-number"};
    }

    Result<> checkMessage(const Message &message, std::size_t maxBytes) const override
    {
        return dialect::checkSize(message, maxBytes);
    }

    // A link ends like that when its token runs out, and a new connection gets a new one.
    ErrorKind meaningOf(const Error &error, Occasion occasion) const override
    {
        return occasion == Occasion::LinkEnded && error.kind == ErrorKind::Denied
                   ? ErrorKind::Transient
                   : error.kind;
    }
};

} // namespace

const bus::Transport &transport()
{
    static const ServiceBus instance;
    return instance;
}

} // namespace weir::servicebus
