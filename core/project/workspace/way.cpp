#include "core/project/workspace/workspace.h"

#include <QHostAddress>
#include <QUrl>

#include <algorithm>

namespace weir::workspace {
namespace {

bool isThisMachine(const QString &host)
{
    return host == "localhost" || QHostAddress(host).isLoopback();
}

// Qt reads no_proxy only for the system's own proxy.
bool isExempt(const QString &host)
{
    const QStringList entries =
        qEnvironmentVariable("no_proxy", qEnvironmentVariable("NO_PROXY")).split(',');
    return std::ranges::any_of(entries, [&host](const QString &entry) {
        QString domain = entry.trimmed().remove('*');
        if (!domain.startsWith('.'))
            domain.prepend('.');
        return entry.trimmed() == "*" || ('.' + host).endsWith(domain, Qt::CaseInsensitive);
    });
}

} // namespace

http::Way Workspace::wayTo(const QUrl &server) const
{
    // To a proxy on another machine, localhost is that machine.
    const bool isDirect = isExempt(server.host())
                          || (isThisMachine(server.host())
                              && !isThisMachine(QUrl(QString::fromStdString(m_proxy)).host()));
    return {m_caFile, isDirect ? "" : m_proxy, !isDirect};
}

} // namespace weir::workspace
