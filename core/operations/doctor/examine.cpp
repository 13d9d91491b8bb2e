#include "core/bus/receiver.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/team/channel.h"
#include "core/operations/doctor/doctor.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QHostInfo>
#include <QNetworkProxy>
#include <QSslConfiguration>
#include <QSslSocket>

namespace weir::doctor {
namespace {

using enum Finding::Verdict;

constexpr int socketTimeoutMs = 8000;

/// A finding without its subject.
struct Diagnosis
{
    Finding::Verdict verdict;
    std::string text;
    std::string nextStep;
};

class Examination
{
public:
    Examination(const workspace::Workspace &workspace, bus::Endpoint endpoint, std::string entity,
                std::stop_token stop)
        : m_workspace(workspace), m_endpoint(std::move(endpoint)), m_entity(std::move(entity)),
          m_stop(std::move(stop))
    {
        m_socket.setProxy(m_endpoint.way().networkProxy());
    }

    Diagnosis name()
    {
        const QHostInfo found = QHostInfo::fromName(QString::fromStdString(
            m_endpoint.proxy.empty() ? m_endpoint.host
                                     : m_socket.proxy().hostName().toStdString()));
        const std::string host = found.hostName().toStdString();
        if (!found.addresses().empty())
            return {Passed, fmt::format("{}{} is {}.", m_endpoint.proxy.empty() ? "" : "The proxy ",
                                        host, found.addresses().front().toString().toStdString())};
        // Behind the system's proxy, only the proxy need know the name.
        const QNetworkProxyQuery query(QUrl("https://" + QString::fromStdString(m_endpoint.host)));
        const bool mayHaveProxy =
            m_endpoint.useTls
            && QNetworkProxyFactory::systemProxyForQuery(query).value(0).type()
                   != QNetworkProxy::NoProxy;
        return {mayHaveProxy ? Warned : Failed, fmt::format("{} is not known here.", host),
                "Check its spelling. A private endpoint needs the VPN, or its network's DNS."};
    }

    Diagnosis port()
    {
        m_socket.connectToHost(QString::fromStdString(m_endpoint.host), m_endpoint.amqpPort());
        if (m_socket.waitForConnected(socketTimeoutMs))
            return {Passed, fmt::format("Port {} answers{}.", m_endpoint.amqpPort(),
                                        m_endpoint.proxy.empty() ? "" : " through the proxy")};
        const bool mayTunnel = m_endpoint.transport->webSocketUrl(m_endpoint) && m_endpoint.useTls
                               && !m_endpoint.usesWebSockets;
        return {Failed,
                fmt::format("Port {} does not answer: {}.", m_endpoint.amqpPort(),
                            m_socket.errorString().toStdString()),
                mayTunnel ? "Firewalls often block it. Try WebSockets on port 443 (--websockets), "
                            "and --proxy if you have one."
                          : "Check the port and the proxy, and that the broker is running."};
    }

    Diagnosis tls()
    {
        if (!m_endpoint.useTls)
            return m_socket.peerAddress().isLoopback()
                       ? Diagnosis{Skipped, "Not used, on this machine's own port."}
                       : Diagnosis{Warned,
                                   "Not used, so messages and passwords travel in the clear.",
                                   "Use amqps:// if the broker offers it."};
        const Result<QSslConfiguration> configuration = m_endpoint.way().tls();
        if (!configuration)
            return {Failed, configuration.error().message,
                    "Name a PEM file with the CA's certificate."};
        m_socket.setSslConfiguration(*configuration);
        m_socket.startClientEncryption();
        if (!m_socket.waitForEncrypted(socketTimeoutMs)) {
            const std::string both = http::tlsFailure(m_socket.errorString().toStdString()).message;
            const std::size_t advice = both.rfind(". ");
            return {Failed, both.substr(0, advice + 1), both.substr(advice + 2)};
        }
        const QSslCertificate certificate = m_socket.peerCertificate();
        return {Passed, fmt::format("The certificate is from {}, and valid until {}.",
                                    oneLine(certificate.issuerDisplayName().toStdString(), 100),
                                    certificate.expiryDate().toString("yyyy-MM-dd").toStdString())};
    }

    Diagnosis signIn()
    {
        m_socket.abort();
        if (m_entity.empty())
            m_entity = m_endpoint.entityPath;
        const Result<> outcome =
            connect().and_then([this] { return m_connection->authorize(m_entity); });
        // An entity that is not there says nothing against the key.
        if (outcome || (m_connection && outcome.error().kind == ErrorKind::NotFound))
            return {Passed,
                    fmt::format("Signed in to {}.", m_connection->product().empty()
                                                        ? m_workspace.usesSandbox()
                                                              ? "the sandbox"
                                                              : m_connection->capabilities().name
                                                        : m_connection->product())};
        return {Failed, outcome.error().message, m_endpoint.transport->signInAdvice(m_endpoint)};
    }

    Diagnosis rights()
    {
        const auto listed = m_workspace.catalog(m_stop).and_then(
            [](const auto &catalog) { return catalog->entities(); });
        if (m_entity.empty())
            m_entity = firstQueueOf(listed.value_or(std::vector<dialect::EntityStatus>()));
        std::vector<std::string> has;
        std::vector<std::string> lacks;
        if (m_connection->capabilities().counts)
            (listed ? has : lacks).emplace_back("Manage");
        if (!m_entity.empty()) {
            const auto listens = tryLink([this] {
                return m_connection->transport().checkMayListen(*m_connection, m_entity);
            });
            const auto sends = tryLink([this] {
                return bus::Sender::open(*m_connection, dialect::topLevelEntity(m_entity));
            });
            if (!listens && listens.error().kind == ErrorKind::NotFound)
                return {Warned,
                        fmt::format("They were not tried, since the bus has no {}.", m_entity),
                        "Name one that it has with --entity, or give your project to --config."};
            (listens ? has : lacks).emplace_back("Listen");
            (sends ? has : lacks).emplace_back("Send");
        }
        if (m_entity.empty() && !listed && listed.error().kind == ErrorKind::Denied)
            return {Warned, "Not Manage. Listen and Send were not tried.",
                    "Name an entity to try them on, with --entity."};
        if (m_entity.empty() && !lacks.empty())
            return {Warned,
                    "They were not tried, since the entities cannot be listed. "
                        + listed.error().message,
                    "Name an entity to try them on, with --entity."};
        const std::string where = m_entity.empty() ? "" : " on " + m_entity;
        if (lacks.empty())
            return {has.empty() ? Skipped : Passed, has.empty() ? "Name an entity to try them on."
                                                                : joined(has, ", ") + where + '.'};
        return {has.empty() ? Failed : Warned,
                fmt::format("{}{}; not {}.", has.empty() ? "None" : joined(has, ", "), where,
                            joined(lacks, " or ")),
                !listed && listed.error().kind != ErrorKind::Denied
                        && m_connection->capabilities().counts
                    ? "The management API did not answer. " + listed.error().message
                    : "Lists and counts need Manage (Data Owner), browsing needs Listen, and a "
                      "replay Send too. Without Manage, type entity names."};
    }

    Diagnosis tier()
    {
        if (!m_connection->capabilities().tiers)
            return {Skipped, "Only Service Bus has tiers. Of this broker:\n"
                                 + joined(m_connection->capabilities().limits(), "\n")};
        const std::string tier = m_workspace.tier(m_stop);
        const int rate = m_workspace.budget()->rate();
        const std::string budget =
            rate > 0 ? fmt::format("Weir keeps to {} credits a second.", grouped(rate))
                     : "Weir has no budget here.";
        if (tier == "Basic")
            return {Warned,
                    "Basic. Stages run without transactions, and there are no topics or sessions. "
                        + budget,
                    "For exactly one output for each input, move to Standard."};
        if (tier.empty())
            return {Skipped, "Only a key that manages the whole namespace can ask. " + budget};
        return {Passed, tier + ". " + budget};
    }

    Diagnosis clock()
    {
        const auto theirs =
            m_endpoint.transport->openCatalog({[this] { return m_endpoint; }, {.stop = m_stop}})
                .map(&bus::Catalog::time)
                .value_or(std::nullopt);
        if (!theirs)
            return {Skipped, "The bus does not tell its time."};
        const auto ahead = std::chrono::round<std::chrono::seconds>(now() - *theirs).count();
        if (std::abs(ahead) <= 10)
            return {Passed, "This machine agrees with the bus."};
        return {std::abs(ahead) > 900 ? Failed : Warned,
                fmt::format("This machine is {} {} the bus.", counted(std::abs(ahead), "second"),
                            ahead > 0 ? "ahead of" : "behind"),
                "Turn on time synchronisation. Tokens and lock renewals go by this clock."};
    }

    // By reading them, since a desk that only watches may not list entities.
    Diagnosis teamLogs()
    {
        team::Channel channel(m_workspace, m_stop);
        for (const dialect::TeamLog &log : dialect::teamLogs) {
            const auto read = channel.read(log, {});
            if (read)
                continue;
            if (read.error().kind == ErrorKind::NotFound)
                return {Skipped,
                        fmt::format("The bus has no {}, so desks see no engine but their own.",
                                    log.path),
                        "To work as a team, run 'weirctl topology apply --team-only'."};
            return {team::isUnavailable(read.error()) ? Skipped : Warned,
                    fmt::format("Cannot read {}. {}", log.path, read.error().message)};
        }
        return {Passed, "The team's logs are there, and can be read."};
    }

private:
    Result<> connect()
    {
        if (!m_connection || !m_connection->isOpen()) {
            WEIR_ASSIGN(m_connection, m_workspace.connect(m_stop));
        }
        return {};
    }

    /// Any other refusal, such as that of an entity with sessions, comes after the check of rights.
    template<typename Open>
    Result<> tryLink(Open open)
    {
        WEIR_TRY(connect());
        if (const auto link = open(); !link && link.error().kind != ErrorKind::Refused)
            return Failure(link.error());
        return {};
    }

    std::string firstQueueOf(const std::vector<dialect::EntityStatus> &entities) const
    {
        for (const dialect::EntityStatus &entity : entities) {
            if (entity.settings.kind != dialect::EntityKind::Topic)
                return entity.settings.path;
        }
        if (!m_workspace.checkProjectChosen()) // The demo says nothing of this bus's queues.
            return {};
        const std::vector<std::string> inputs = m_workspace.project().stageInputs();
        return inputs.empty() || !m_connection->capabilities().counts ? "" : inputs.front();
    }

    const workspace::Workspace &m_workspace;
    bus::Endpoint m_endpoint;
    std::string m_entity;
    std::stop_token m_stop;
    QSslSocket m_socket;
    std::unique_ptr<bus::Connection> m_connection;
};

Finding examineTable(const keys::StageState &state, const std::stop_token &stop)
{
    const project::DedupeSettings &stage = state.settings;
    const auto found = state.openBrowser(stop).and_then(
        [](const dedupe::KeyBrowser &browser) { return browser.seedFor({}); });
    if (found)
        return {"Table", Passed, fmt::format("The state of {} can be read.", stage.name)};
    return {"Table", Failed, found.error().message,
            fmt::format("Check the storage account's connection string in {}.",
                        stage.connectionVariable)};
}

} // namespace

std::string nameOf(Finding::Verdict verdict)
{
    return std::array{"passed", "warning", "failed", "skipped"}.at(std::size_t(verdict));
}

void examine(const workspace::Workspace &workspace, const std::string &entity, const Report &report,
             const std::stop_token &stop)
{
    const Result<bus::Endpoint> endpoint = workspace.endpoint();
    if (!endpoint)
        return report({"Sandbox", Failed, endpoint.error().message, "Choose another data folder."});
    Examination examination(workspace, *endpoint, entity, stop);
    std::string failed;
    for (const auto &[subject, check] :
         {std::pair("Name", &Examination::name), std::pair("Port", &Examination::port),
          std::pair("TLS", &Examination::tls), std::pair("Sign-in", &Examination::signIn),
          std::pair("Rights", &Examination::rights), std::pair("Tier", &Examination::tier),
          std::pair("Clock", &Examination::clock), std::pair("Team", &Examination::teamLogs)}) {
        // A wrong clock may be why the sign-in failed, and to watch needs rights on the logs alone.
        const bool canRun =
            failed.empty()
            || (check == &Examination::clock && (failed == "Sign-in" || failed == "Rights"))
            || (check == &Examination::teamLogs && failed == "Rights");
        const auto [verdict, text, nextStep] =
            canRun ? (examination.*check)() : Diagnosis{Skipped, "Not reached."};
        if (stop.stop_requested())
            return;
        if (verdict == Failed && failed.empty())
            failed = subject;
        report({subject, verdict, text, nextStep});
    }
    for (const project::DedupeSettings &stage : workspace.project().dedupeStages) {
        if (stage.isShared() && !stop.stop_requested())
            report(examineTable({workspace, stage}, stop));
    }
}

} // namespace weir::doctor
