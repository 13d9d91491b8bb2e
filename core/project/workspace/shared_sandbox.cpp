#include "core/project/workspace/shared_sandbox.h"

#include "core/support/digest.h"
#include "core/support/retry.h"
#include "core/support/storage/file_lock.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QFile>

namespace weir::workspace {
namespace {

using namespace std::chrono_literals;

std::string contentOf(const std::string &path)
{
    QFile file(QString::fromStdString(path));
    return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : std::string();
}

std::string lineFor(const dialect::EntitySettings &entity)
{
    const Digest digest = Digest::of(fmt::format(
        "{} {} {} {} {} {} {} {} {}", int(entity.kind), entity.maxDeliveries,
        entity.lockDuration.count(), entity.duplicateWindow.count(), entity.requiresSession,
        entity.forwardTo, entity.filter, entity.forwardDeadLettersTo, entity.maxMessageKilobytes));
    const bool isPlain =
        entity.timeToLive.count() == 0 && !entity.deadLettersExpired && !entity.isPartitioned;
    return fmt::format("{} {}{}\n", entity.path, toHex(digest.view()),
                       isPlain ? ""
                               : fmt::format(" {} {} {}", entity.timeToLive.count(),
                                             entity.deadLettersExpired, entity.isPartitioned));
}

} // namespace

SharedSandbox::SharedSandbox(const std::string &folder, sandbox::Options options)
    : m_lockPath(folder + "/host.lock"), m_connectionPath(folder + "/connection"),
      m_options(std::move(options))
{
    m_options.storePath = folder + "/bus.sqlite";
}

SharedSandbox::~SharedSandbox() = default;

Result<bus::Endpoint> SharedSandbox::endpoint()
{
    const std::scoped_lock guard(m_mutex);
    if (m_hosted)
        return m_hosted->endpoint();
    for (Backoff backoff(7s);;) {
        WEIR_ASSIGN(auto lock, storage::FileLock::tryAcquire(m_lockPath));
        if (lock)
            return host(std::move(lock));
        const std::string announcement = contentOf(m_connectionPath);
        if (auto hosted = bus::Endpoint::parse(announcement.substr(0, announcement.find('\n'))))
            return hosted;
        const Failure stillStarting =
            fail(ErrorKind::Transient,
                 "Another process hosts the sandbox, but {} does not say where.", m_connectionPath);
        WEIR_TRY(backoff.waitAfter(stillStarting.value(), {}));
    }
}

bool SharedSandbox::isHost() const
{
    const std::scoped_lock guard(m_mutex);
    return m_hosted != nullptr;
}

Result<> SharedSandbox::want(const std::vector<dialect::EntitySettings> &entities)
{
    const std::scoped_lock guard(m_mutex);
    if (std::exchange(m_options.entities, entities) == entities || !m_hosted)
        return {};
    m_hosted.reset();
    return host(std::move(m_lock)).map([](const bus::Endpoint &) {});
}

std::optional<std::string> SharedSandbox::firstEntityNotAsWanted()
{
    if (!endpoint() || isHost())
        return std::nullopt;
    const std::string announcement = contentOf(m_connectionPath);
    const std::scoped_lock guard(m_mutex);
    for (const dialect::EntitySettings &entity : m_options.entities) {
        if (announcement.find('\n' + lineFor(entity)) == std::string::npos)
            return entity.path;
    }
    return std::nullopt;
}

Result<bus::Endpoint> SharedSandbox::host(std::unique_ptr<storage::FileLock> lock)
{
    WEIR_ASSIGN(auto started, sandbox::Sandbox::start(m_options));
    std::string announcement = started->endpoint().connectionString() + '\n';
    for (const dialect::EntitySettings &entity : m_options.entities)
        announcement += lineFor(entity);
    // Usually it is the same as last time, and a full disk need not stop the sandbox here.
    if (contentOf(m_connectionPath) != announcement)
        WEIR_TRY(storage::writePrivately(m_connectionPath, announcement));
    m_lock = std::move(lock);
    m_hosted = std::move(started);
    return m_hosted->endpoint();
}

} // namespace weir::workspace
