#pragma once

#include "core/support/threads/worker.h"
#include "tests/support/web_server.h"

#include <deque>
#include <set>

namespace weir::testing {

/// Entra ID and Azure's two managed identity endpoints, on loopback and a thread of their own.
/// It points the environment at itself for good, so that nothing falls back on the real ones.
/// Every secret that it issues starts with "hush".
class FakeEntra
{
public:
    struct Call
    {
        std::string path;
        std::map<std::string, std::string> fields; ///< Of the query or the form.
        std::map<std::string, std::string> headers;
    };

    /// Its access tokens last an hour, and open the sandbox with this key.
    explicit FakeEntra(std::string busKey = "key");

    std::string url() const { return m_url.copy(); }
    /// Those with this `grant_type`, or with a path that ends so.
    std::vector<Call> calls(const std::string &kind) const;
    /// The next requests for a token get these errors, one each. An empty one lets it through.
    void refuseNext(const std::vector<std::string> &errors, int status = 400);
    void revokeAll();

    /// Does what a browser does with the sign-in page, and gives the status of the last answer.
    int signInAt(const std::string &page) const;
    /// The address on this machine that the sign-in page would send the browser back to.
    static std::string redirectOf(const std::string &page);
    static std::string stateOf(const std::string &page);
    static int visit(const std::string &address);

private:
    struct Ledger
    {
        std::vector<Call> calls;
        std::deque<std::pair<int, std::string>> refusals;
        Call authorization;
        std::set<std::string> refreshTokens;
        int issued = 0;
    };

    WebServer::Response answer(Call call, Ledger &ledger) const;
    WebServer::Response grant(Call &call, Ledger &ledger) const;

    std::string m_busKey;
    Guarded<std::string> m_url;
    Guarded<Ledger> m_ledger;
    Worker m_server;
};

/// For the sandbox on this port, with these settings in place of a key.
std::string keylessConnection(std::uint16_t port, const std::string &settings);

} // namespace weir::testing
