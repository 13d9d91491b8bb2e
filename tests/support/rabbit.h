#pragma once

#include "core/project/workspace/workspace.h"
#include "tests/support/scratch.h"

#include <QProcess>

namespace weir::testing {

/// A real RabbitMQ on loopback, for as long as this lives. It takes some seconds to start.
class Rabbit
{
public:
    static bool isInstalled();

    enum class Plugins { None, Management };

    explicit Rabbit(Plugins plugins = Plugins::None, int version = 4);
    ~Rabbit();

    qint64 id() const { return m_process.processId(); }
    std::uint16_t port() const { return m_port; }
    std::uint16_t managementPort() const { return m_managementPort; }
    /// That of version 3 names the management API, without which it tells too little.
    std::string url(std::uint16_t via = 0) const;
    std::string urlWithApi(std::uint16_t via = 0) const;
    int version() const { return m_version; }
    /// With SIGKILL, and then again on the same data and port.
    void crashAndRestart();
    void restart();

private:
    void start();

    Scratch m_folder;
    int m_version;
    std::uint16_t m_port;
    std::uint16_t m_managementPort;
    QProcess m_process;
};

/// A project's entities on that broker, made afresh, and a data folder.
class RabbitBus
{
public:
    RabbitBus(const Rabbit &rabbit, std::string_view project);

    const workspace::Workspace &operator*() const { return *m_workspace; }
    std::shared_ptr<const workspace::Workspace> workspace() const { return m_workspace; }
    /// The same project and data folder, behind another URL.
    std::shared_ptr<const workspace::Workspace> workspaceAt(const std::string &url) const;
    /// With the global options that lead weirctl here, by the usual URL or another.
    std::vector<std::string> with(std::vector<std::string> arguments,
                                  const std::string &url = {}) const;
    const Scratch &folder() const { return m_folder; }

private:
    Scratch m_folder;
    std::string m_projectFile;
    std::string m_url;
    std::shared_ptr<const workspace::Workspace> m_workspace;
};

#define WEIR_NEEDS_RABBIT()                                                                        \
    do {                                                                                           \
        if (!weir::testing::Rabbit::isInstalled())                                                 \
            QSKIP(                                                                                 \
                "RabbitMQ is not installed. tests/run installs it if micromamba is on the PATH."); \
    } while (false)

} // namespace weir::testing
