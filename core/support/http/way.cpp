#include "core/support/http/way.h"

#include "core/support/text.h"

#include <QNetworkProxy>
#include <QSslConfiguration>
#include <QUrl>

namespace weir::http {

Result<QSslConfiguration> Way::tls() const
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    tls.setProtocol(QSsl::TlsV1_2OrLater);
    tls.setPeerVerifyMode(QSslSocket::VerifyPeer);
    if (caFile.empty())
        return tls;
    const QList<QSslCertificate> trusted =
        QSslCertificate::fromPath(QString::fromStdString(caFile));
    if (trusted.empty())
        return fail(ErrorKind::BadInput, "{} cannot be read, or holds no certificate in PEM form.",
                    caFile);
    static const QList<QSslCertificate> system = QSslConfiguration::systemCaCertificates();
    tls.setCaCertificates(system + trusted);
    return tls;
}

QNetworkProxy Way::networkProxy() const
{
    if (proxy.empty())
        return takesSystemProxy ? QNetworkProxy::DefaultProxy : QNetworkProxy::NoProxy;
    const QUrl url(QString::fromStdString(proxy));
    return {QNetworkProxy::HttpProxy, url.host(), quint16(url.port(80)), url.userName(),
            url.password()};
}

Result<> checkProxy(const std::string &url)
{
    const QUrl proxy(QString::fromStdString(url));
    if (!url.empty() && (proxy.scheme() != "http" || proxy.host().isEmpty()))
        return fail(ErrorKind::BadInput, "A proxy is given as http://HOST:PORT.");
    return {};
}

Error tlsFailure(std::string cause)
{
    cause.erase(cause.find_last_not_of('.') + 1);
    const char *advice = matches(cause, "(?s).*(host ?name|WRONG_PRINCIPAL).*")
                             ? "Use the name that the certificate was issued for."
                         : matches(cause, "(?s).*(certificate|CERT_).*")
                             ? "If a private CA issued it, name that CA's file with --ca-file."
                             : "Is that a TLS port?";
    return {ErrorKind::Denied, fmt::format("TLS failed. {}. {}", cause, advice), tlsFailed};
}

Error proxyRefusal()
{
    return {ErrorKind::Denied,
            "The proxy wants a login. Give it as http://USER:PASSWORD@HOST:PORT.", proxyRefused};
}

} // namespace weir::http
