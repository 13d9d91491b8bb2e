#include "tests/support/rabbit.h"

#include "core/bus/connection.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/project/workspace/topology.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#include <QFileInfo>

namespace weir::testing {

bool Rabbit::isInstalled()
{
    return QFileInfo::exists(
        WEIR_SOURCE "/build/rabbitmq-3/lib/rabbitmq/sbin/rabbitmq-server"); // It comes last.
}

Rabbit::Rabbit(Plugins plugins, int version)
    : m_version(version), m_port(freePort()),
      m_managementPort(plugins == Plugins::Management || version == 3 ? freePort() : 0)
{
    start();
}

Rabbit::~Rabbit()
{
    m_process.kill();
    m_process.waitForFinished();
}

void Rabbit::start()
{
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    QStringList arguments{QString::number(m_version), QString::fromStdString(m_folder.path()),
                          QString::number(m_port), QString::number(freePort())};
    if (m_managementPort != 0)
        arguments.append(QString::number(m_managementPort));
    startOnLinux(m_process, WEIR_SOURCE "/tests/support/rabbitmq", arguments);
    const bus::Endpoint endpoint = must(bus::Endpoint::parse(url()));
    waitUntil([&] {
        if (m_process.waitForFinished(100))
            giveUp("RabbitMQ did not start: " + m_process.readAll().toStdString());
        return bus::Connection::open(endpoint, {}).has_value();
    });
}

void Rabbit::restart()
{
    askToStop(m_process.processId());
    m_process.waitForFinished(60'000);
    start();
}

void Rabbit::crashAndRestart()
{
    m_process.kill();
    m_process.waitForFinished();
    start();
}

std::string Rabbit::url(std::uint16_t via) const
{
    return m_version == 3 ? urlWithApi(via)
                          : fmt::format("amqp://guest:guest@127.0.0.1:{}", via != 0 ? via : m_port);
}

std::string Rabbit::urlWithApi(std::uint16_t via) const
{
    return fmt::format("amqp://guest:guest@127.0.0.1:{}?management=http://127.0.0.1:{}/",
                       via != 0 ? via : m_port, m_managementPort);
}

RabbitBus::RabbitBus(const Rabbit &rabbit, std::string_view project)
    : m_projectFile(project.empty() ? "built-in" : m_folder.write("weir.toml", project)),
      m_url(rabbit.url()), m_workspace(workspaceAt(m_url))
{
    const auto connection = must(m_workspace->connect({}));
    for (const dialect::EntitySettings &entity : m_workspace->project().entities) {
        for (const std::string &address : {entity.path, dialect::deadLetterAddress(entity.path)})
            must(must(rabbitmq::RabbitNode::of(*connection))->remove(connection->nodeOf(address)));
    }
    connection->close();
    must(
        applyTopology(*m_workspace, must(planTopology(*m_workspace, {})), [](const auto &) {}, {}));
}

std::shared_ptr<const workspace::Workspace> RabbitBus::workspaceAt(const std::string &url) const
{
    return must(workspace::Workspace::open({m_folder.path("data"), m_projectFile, url}));
}

std::vector<std::string> RabbitBus::with(std::vector<std::string> arguments,
                                         const std::string &url) const
{
    arguments.insert(arguments.end(), {"--data", m_folder.path("data"), "--bus",
                                       url.empty() ? m_url : url, "--config", m_projectFile});
    return arguments;
}

} // namespace weir::testing
