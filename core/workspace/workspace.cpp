#include "core/workspace/workspace.h"

#include "core/base/text.h"
#include "core/workspace/shared_sandbox.h"

#include <QDir>
#include <QStandardPaths>

namespace weir::workspace {
namespace {

std::string folderFrom(const std::string &chosen)
{
    const QString usual =
        QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/weir";
    return QDir(chosen.empty() ? usual : QString::fromStdString(chosen))
        .absolutePath()
        .toStdString();
}

} // namespace

Result<std::shared_ptr<Workspace>> Workspace::open(const Choices &choices)
{
    using project::Project;
    WEIR_ASSIGN(Project project, choices.projectFile.empty() ? Project::builtIn()
                                                             : Project::load(choices.projectFile));
    std::optional<dialect::Endpoint> bus;
    if (!choices.bus.empty()) {
        WEIR_ASSIGN(bus, dialect::Endpoint::parse(choices.bus));
    }
    return std::make_shared<Workspace>(folderFrom(choices.dataFolder), std::move(project),
                                       std::move(bus), choices.sandboxPort);
}

Workspace::Workspace(std::string dataFolder, project::Project project,
                     std::optional<dialect::Endpoint> bus, std::optional<std::uint16_t> sandboxPort)
    : m_dataFolder(std::move(dataFolder)), m_project(std::move(project)), m_bus(std::move(bus)),
      m_sandbox(std::make_unique<SharedSandbox>(
          m_dataFolder + "/sandbox",
          sandbox::Options{.entities = m_project.topology(), .port = sandboxPort}))
{}

Workspace::~Workspace() = default;

std::string Workspace::busName() const
{
    if (!m_bus)
        return "Sandbox";
    return m_bus->isSandbox() ? "Sandbox at " + m_bus->authority() : m_bus->authority();
}

bool Workspace::hostsSandbox() const
{
    return m_sandbox->isHost();
}

const std::string &Workspace::sandboxStorePath() const
{
    return m_sandbox->storePath();
}

Guarded<sandbox::Faults> &Workspace::sandboxFaults() const
{
    return m_sandbox->faults();
}

Result<dialect::Endpoint> Workspace::endpoint() const
{
    return m_bus ? *m_bus : m_sandbox->endpoint();
}

Result<std::unique_ptr<bus::Connection>> Workspace::connect(const std::stop_token &stop) const
{
    WEIR_ASSIGN(const dialect::Endpoint target, endpoint());
    return bus::Connection::open(target, {stop});
}

std::vector<std::string> Workspace::warnings() const
{
    std::vector<std::string> warnings = m_project.warnings;
    if (const auto entity = m_bus ? std::nullopt : m_sandbox->firstEntityNotAsWanted())
        warnings.push_back(fmt::format(
            "Another process hosts the sandbox with another project, so '{}' is not as this "
            "project declares it. Stop that process to let this project take effect.",
            *entity));
    return warnings;
}

Result<std::string> Workspace::statePath(const std::string &stage) const
{
    WEIR_ASSIGN(const dialect::Endpoint target, endpoint());
    const QByteArray folder = QByteArray::fromStdString(target.identity()).toPercentEncoding();
    return fmt::format("{}/state/{}/{}.sqlite", m_dataFolder, folder.toStdString(),
                       caseFolded(stage));
}

} // namespace weir::workspace
