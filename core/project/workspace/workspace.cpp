#include "core/project/workspace/workspace.h"

#include "core/bus/dialect/names.h"
#include "core/project/workspace/shared_sandbox.h"
#include "core/support/os/user.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QDir>
#include <QFileInfo>
#include <QUrl>

namespace weir::workspace {

std::string Choices::folder() const
{
    return QDir(dataFolder.empty() ? os::dataFolder() : QString::fromStdString(dataFolder))
        .absolutePath()
        .toStdString();
}

Result<bus::Endpoint> Choices::endpointOf(const std::optional<profiles::Profile> &profile) const
{
    WEIR_TRY(http::checkProxy(proxy));
    WEIR_ASSIGN(bus::Endpoint endpoint,
                profile ? profiles::unlock(*profile, askForSecret) : bus::Endpoint::parse(bus));
    endpoint.proxy = proxy.empty() ? endpoint.proxy : proxy;
    endpoint.caFile = caFile.empty() ? endpoint.caFile : caFile;
    if (!endpoint.caFile.empty()) // A profile may be used from any folder.
        endpoint.caFile =
            QFileInfo(QString::fromStdString(endpoint.caFile)).absoluteFilePath().toStdString();
    endpoint.usesWebSockets = endpoint.usesWebSockets || usesWebSockets;
    if (endpoint.usesWebSockets)
        WEIR_TRY(endpoint.transport->webSocketUrl(endpoint));
    return endpoint;
}

Result<std::shared_ptr<Workspace>> Workspace::open(const Choices &choices)
{
    using project::Project;
    WEIR_ASSIGN(Project project, choices.projectFile.empty() ? Project::builtIn()
                                                             : Project::load(choices.projectFile));
    std::optional<profiles::Profile> profile;
    if (profiles::isProfileName(choices.bus)) {
        WEIR_ASSIGN(profile, profiles::find(choices.folder(), choices.bus));
    }
    std::optional<bus::Endpoint> bus;
    if (!choices.bus.empty()) {
        WEIR_ASSIGN(bus, choices.endpointOf(profile));
    }
    WEIR_TRY(http::checkProxy(choices.proxy));
    auto workspace = std::make_shared<Workspace>(choices.folder(), std::move(project), bus,
                                                 choices.sandboxPort, std::move(profile));
    workspace->m_isProjectChosen = !choices.projectFile.empty();
    workspace->m_proxy = bus ? bus->proxy : choices.proxy;
    workspace->m_caFile = bus ? bus->caFile : choices.caFile;
    return workspace;
}

Workspace::Workspace(std::string dataFolder, project::Project project,
                     std::optional<bus::Endpoint> bus, std::optional<std::uint16_t> sandboxPort,
                     std::optional<profiles::Profile> profile)
    : m_dataFolder(std::move(dataFolder)), m_project(std::move(project)), m_bus(std::move(bus)),
      m_sandbox(std::make_shared<SharedSandbox>(
          m_dataFolder + "/sandbox",
          sandbox::Options{.entities = m_project.topology(), .port = sandboxPort})),
      m_profile(std::move(profile)), m_layout(std::make_shared<dialect::Layout>(m_project)),
      m_transport(m_bus ? m_bus->transport : &sandbox::transport())
{
    // Until a namespace has named its tier, it is taken to be Standard.
    const bool isNamespace = !usesSandbox() && m_bus->useTls;
    if (capabilities().tiers)
        m_budget->setRate(m_project.creditsPerSecond.value_or(
            isNamespace ? dialect::limit::creditsPerSecond / 2 : 0));
}

Workspace::~Workspace() = default;

std::shared_ptr<Workspace> Workspace::withProject(project::Project project) const
{
    auto next = std::make_shared<Workspace>(m_dataFolder, std::move(project), m_bus, std::nullopt,
                                            m_profile);
    next->m_isProjectChosen = m_isProjectChosen;
    next->m_proxy = m_proxy;
    next->m_caFile = m_caFile;
    next->m_sandbox = m_sandbox;
    return next;
}

Result<> Workspace::shapeSandbox() const
{
    return m_sandbox->want(m_project.topology());
}

std::string Workspace::busName() const
{
    if (!m_bus)
        return "Sandbox";
    if (m_profile)
        return fmt::format("{} ({})", m_profile->name, m_bus->authority());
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

Result<bus::Endpoint> Workspace::endpoint() const
{
    return m_bus ? *m_bus : m_sandbox->endpoint();
}

Result<> Workspace::checkConfirmed(const std::string &entity, const std::string &typed) const
{
    if (!isProduction() || equalIgnoringCase(dialect::pathOf(typed), dialect::pathOf(entity)))
        return {};
    return fail(ErrorKind::BadInput,
                "'{}' is a production profile, so this needs a confirmation: --confirm {}",
                m_profile->name, oneLine(entity, 300));
}

Result<> Workspace::checkProjectChosen() const
{
    if (m_isProjectChosen || usesSandbox())
        return {};
    return fail(ErrorKind::BadInput,
                "No project was chosen, and the built-in one is a demo that would take over queues "
                "such as worker-queue on {}. Open a project file (--config FILE), or ask for the "
                "demo by name (--config {}).",
                busName(), project::Project::builtInName);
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

Result<std::string> Workspace::statePath(const std::string &stage, const char *ending) const
{
    WEIR_ASSIGN(const bus::Endpoint target, endpoint());
    const QByteArray folder = QByteArray::fromStdString(target.identity()).toPercentEncoding();
    return storage::legalPath(storage::legalPath(m_dataFolder + "/state", folder.toStdString()),
                              caseFolded(stage) + ending);
}

} // namespace weir::workspace
