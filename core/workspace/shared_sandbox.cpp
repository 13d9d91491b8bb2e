#include "core/workspace/shared_sandbox.h"

#include "core/storage/file_lock.h"

#include <QFile>
#include <QSaveFile>

#include <thread>

namespace weir::workspace {
namespace {

using namespace std::chrono_literals;

QByteArray contentOf(const std::string &path)
{
    QFile file(QString::fromStdString(path));
    return file.open(QFile::ReadOnly) ? file.readLine(1024) : QByteArray();
}

Result<> writeSecret(const std::string &path, const std::string &text)
{
    QSaveFile file(QString::fromStdString(path));
    if (!file.open(QFile::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)
        || file.write(text.data(), qint64(text.size())) < 0 || !file.commit())
        return fail(ErrorKind::Storage, "Cannot write {}: {}.", path,
                    file.errorString().toStdString());
    return {};
}

} // namespace

SharedSandbox::SharedSandbox(const std::string &folder, sandbox::Options options)
    : m_lockPath(folder + "/host.lock"), m_connectionPath(folder + "/connection"),
      m_options(std::move(options))
{
    m_options.storePath = folder + "/bus.sqlite";
}

SharedSandbox::~SharedSandbox() = default;

Result<dialect::Endpoint> SharedSandbox::endpoint()
{
    const std::scoped_lock guard(m_mutex);
    if (m_hosted)
        return m_hosted->endpoint();
    for (const auto deadline = SteadyClock::now() + 10s; SteadyClock::now() < deadline;) {
        WEIR_ASSIGN(auto lock, storage::FileLock::tryAcquire(m_lockPath));
        if (lock)
            return host(std::move(lock));
        if (auto hosted = dialect::Endpoint::parse(contentOf(m_connectionPath).toStdString()))
            return hosted;
        std::this_thread::sleep_for(20ms); // The first host is still starting.
    }
    return fail(ErrorKind::Transient,
                "Another process hosts the sandbox, but {} does not say where.", m_connectionPath);
}

bool SharedSandbox::isHost() const
{
    const std::scoped_lock guard(m_mutex);
    return m_hosted != nullptr;
}

Result<dialect::Endpoint> SharedSandbox::host(std::unique_ptr<storage::FileLock> lock)
{
    WEIR_ASSIGN(auto started, sandbox::Sandbox::start(m_options));
    // Usually the port is the same as last time, and a full disk need not stop the sandbox here.
    const std::string line = started->endpoint().connectionString() + '\n';
    if (contentOf(m_connectionPath).toStdString() != line)
        WEIR_TRY(writeSecret(m_connectionPath, line));
    m_lock = std::move(lock);
    m_hosted = std::move(started);
    return m_hosted->endpoint();
}

} // namespace weir::workspace
