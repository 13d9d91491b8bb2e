#include "core/support/http/transfer.h"

#include "core/support/text.h"
#include "core/support/version.h"

#include <QSslConfiguration>

#include <system_error>

namespace weir::http {
namespace {

constexpr qint64 largestAnswer = 512 << 20;
constexpr long proxyWantsLogin = 407;

template<typename T = long>
T infoOf(CURL *handle, CURLINFO what)
{
    T value{};
    curl_easy_getinfo(handle, what, &value);
    return value;
}

} // namespace

Transfer::Transfer(const Client::Options &options) : m_options(options), m_handle(curl_easy_init())
{
    curl_easy_setopt(m_handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(m_handle, CURLOPT_USERAGENT, fmt::format("Weir/{}", version()).c_str());
    curl_easy_setopt(m_handle, CURLOPT_PATH_AS_IS, 1L); // It may be signed.
    curl_easy_setopt(m_handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(m_handle, CURLOPT_QUICK_EXIT, 1L); // A stop does not wait for a name server.
    curl_easy_setopt(m_handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(m_handle, CURLOPT_NOPROXY, ""); // The way decides, not the environment.
    curl_easy_setopt(m_handle, CURLOPT_PROXYAUTH, CURLAUTH_ANY);
    curl_easy_setopt(m_handle, CURLOPT_ERRORBUFFER, m_problem.data());
    curl_easy_setopt(m_handle, CURLOPT_WRITEFUNCTION, &Transfer::takeBody);
    curl_easy_setopt(m_handle, CURLOPT_WRITEDATA, this);
    setTrust();
}

Transfer::~Transfer()
{
    curl_easy_cleanup(m_handle);
    curl_slist_free_all(m_headers);
}

// The system's folder of certificates is read as needed, but its bundle whole for each connection.
void Transfer::setTrust()
{
    curl_easy_setopt(m_handle, CURLOPT_SSLVERSION, long(CURL_SSLVERSION_TLSv1_2));
    curl_easy_setopt(m_handle, CURLOPT_SSL_OPTIONS,
                     long(CURLSSLOPT_NATIVE_CA | CURLSSLOPT_REVOKE_BEST_EFFORT));
    const std::string &file = m_options.way.caFile;
    if (infoOf<const char *>(m_handle, CURLINFO_CAPATH)) {
        curl_easy_setopt(m_handle, CURLOPT_CAINFO, file.empty() ? nullptr : file.c_str());
    } else if (!file.empty()) { // Schannel would trust the file instead of the system.
        QByteArray both;
        for (const QSslCertificate &trusted :
             m_options.way.tls().value_or(QSslConfiguration()).caCertificates())
            both += trusted.toPem();
        curl_blob blob{both.data(), std::size_t(both.size()), CURL_BLOB_COPY};
        curl_easy_setopt(m_handle, CURLOPT_CAINFO_BLOB, &blob);
    }
}

void Transfer::prepare(const Request &request, const QNetworkProxy &proxy)
{
    if (const QUrl url = request.head.url(); url != m_url) {
        m_url = url;
        curl_easy_setopt(m_handle, CURLOPT_URL, url.toEncoded().constData());
    }
    if (proxy != m_proxy)
        setProxy(proxy);
    setHeaders(request);

    const std::string_view verb = request.verb;
    if (request.body.empty() && (verb == "GET" || verb == "DELETE")) {
        curl_easy_setopt(m_handle, CURLOPT_HTTPGET, 1L);
    } else {
        curl_easy_setopt(m_handle, CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(request.body.size()));
        curl_easy_setopt(m_handle, CURLOPT_POSTFIELDS, request.body.data());
    }
    curl_easy_setopt(m_handle, CURLOPT_CUSTOMREQUEST, request.verb);
    // Lists are worth packing. Otherwise an odd Content-Encoding must not fail work that was done.
    curl_easy_setopt(m_handle, CURLOPT_ACCEPT_ENCODING, verb == "GET" ? "gzip" : nullptr);

    m_answer = {};
    m_problem.front() = 0;
    m_bytesMoved = 0;
    m_movedAt = std::chrono::steady_clock::now();
}

void Transfer::setProxy(const QNetworkProxy &proxy)
{
    m_proxy = proxy;
    QUrl url;
    if (proxy.type() != QNetworkProxy::NoProxy) {
        url.setScheme(proxy.type() == QNetworkProxy::Socks5Proxy ? "socks5h" : "http");
        url.setHost(proxy.hostName());
        url.setPort(proxy.port());
    }
    curl_easy_setopt(m_handle, CURLOPT_PROXY, url.toEncoded().constData());
    const QByteArray login = proxy.user().toUtf8().toPercentEncoding() + ':'
                             + proxy.password().toUtf8().toPercentEncoding();
    curl_easy_setopt(m_handle, CURLOPT_PROXYUSERPWD,
                     proxy.user().isEmpty() ? nullptr : login.constData());
}

// To libcurl, "Name:" leaves out a header of its own, and "Name;" is an empty one.
void Transfer::setHeaders(const Request &request)
{
    curl_slist_free_all(m_headers);
    m_headers = curl_slist_append(nullptr, "Expect:"); // It would cost a round trip.
    for (const QByteArray &name : request.head.rawHeaderList()) {
        const QByteArray value = request.head.rawHeader(name);
        const QByteArray line = value.trimmed().isEmpty() ? name + ';' : name + ": " + value;
        m_headers = curl_slist_append(m_headers, line.constData());
    }
    curl_easy_setopt(m_handle, CURLOPT_HTTPHEADER, m_headers);
}

std::size_t Transfer::takeBody(char *bytes, std::size_t, std::size_t size, void *transfer)
{
    Transfer &self = *static_cast<Transfer *>(transfer);
    Answer &answer = self.m_answer;
    const auto limit = std::size_t(self.m_options.cutsAt.value_or(largestAnswer));
    const std::size_t taken = std::min(size, limit - answer.body.size());
    answer.body.append(bytes, taken);
    answer.isCut = taken < size;
    return taken; // Less than it was given ends the transfer.
}

bool Transfer::hasTimedOut()
{
    if (m_options.timeout == Milliseconds::zero())
        return false;
    const auto time = std::chrono::steady_clock::now();
    const curl_off_t moved = infoOf<curl_off_t>(m_handle, CURLINFO_SIZE_UPLOAD_T)
                             + infoOf<curl_off_t>(m_handle, CURLINFO_SIZE_DOWNLOAD_T)
                             + infoOf(m_handle, CURLINFO_HEADER_SIZE);
    if (std::exchange(m_bytesMoved, moved) != moved)
        m_movedAt = time;
    return time - m_movedAt > m_options.timeout;
}

Result<Answer> Transfer::finish(CURLcode code)
{
    m_answer.status = int(infoOf(m_handle, CURLINFO_RESPONSE_CODE));
    if (m_answer.isCut && !m_options.cutsAt)
        return fail(ErrorKind::TooLarge, "{} sends an answer of more than {} MiB.",
                    m_url.host().toStdString(), largestAnswer >> 20);
    // A refusal counts even if it was cut short, and a success does not.
    if ((m_answer.status < 300 && code != CURLE_OK && !m_answer.isCut)
        || (m_answer.status == proxyWantsLogin && m_proxy.type() != QNetworkProxy::NoProxy))
        return unreachable(code);
    for (curl_header *header = nullptr;
         (header = curl_easy_nextheader(m_handle, CURLH_HEADER, -1, header));) {
        std::string &value = m_answer.headers[QByteArray(header->name).toLower().toStdString()];
        value.append(value.empty() ? "" : ", ").append(header->value);
    }
    return std::move(m_answer);
}

Error Transfer::causeOf(CURLcode code) const
{
    if (m_answer.status == proxyWantsLogin
        || infoOf(m_handle, CURLINFO_HTTP_CONNECTCODE) == proxyWantsLogin)
        return proxyRefusal();
    const std::string text = m_problem.front() ? m_problem.data() : curl_easy_strerror(code);
    const int systemError = int(infoOf(m_handle, CURLINFO_OS_ERRNO));
    switch (code) {
    case CURLE_SSL_CONNECT_ERROR:
        // A server that is going down breaks off a handshake, which says nothing about its TLS.
        return matches(text, "(?s).*(SSL routines|SEC_E_|CERT_E_).*")
                   ? tlsFailure(text)
                   : Error{ErrorKind::Transient, text};
    case CURLE_PEER_FAILED_VERIFICATION:
        // With Schannel, libcurl gives a code for the one, and no cause for an address that
        // differs.
        if (matches(text, ".*CERT_TRUST_IS_(UNTRUSTED_ROOT|PARTIAL_CHAIN)"))
            return tlsFailure("The certificate's issuer is not trusted");
        return tlsFailure(
            text == curl_easy_strerror(code) ? "The certificate is for another host name" : text);
    case CURLE_SSL_CACERT_BADFILE:
        return tlsFailure(text);
    case CURLE_UNSUPPORTED_PROTOCOL:
        return {ErrorKind::Transient, "its answer is not HTTP", brokeOff};
    case CURLE_OPERATION_TIMEDOUT:
        return {ErrorKind::Transient, "it does not answer"};
    case CURLE_COULDNT_CONNECT:
        return {ErrorKind::Transient,
                (systemError == 0 ? text : std::system_category().message(systemError))
                    + (m_proxy.type() == QNetworkProxy::NoProxy ? "" : " (at the proxy)")};
    default: {
        const bool wasSent = infoOf<curl_off_t>(m_handle, CURLINFO_PRETRANSFER_TIME_T) > 0;
        return {ErrorKind::Transient, text, wasSent ? brokeOff : ""};
    }
    }
}

Failure Transfer::unreachable(CURLcode code) const
{
    Error error = causeOf(code);
    error.message = fmt::format(
        "{} {}: {}{}", error.condition == brokeOff ? "No whole answer from" : "Cannot connect to",
        m_url.adjusted(QUrl::RemoveUserInfo).authority().toStdString(), error.message,
        error.message.ends_with('.') ? "" : ".");
    return Failure(error);
}

} // namespace weir::http
