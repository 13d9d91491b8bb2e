#pragma once

#include "core/bus/servicebus/sas_token.h"
#include "core/bus/sandbox/broker.h"

struct pn_transport_t;

namespace weir::sandbox {

/// What one connection has proved that it may use.
class Access
{
public:
    explicit Access(const dialect::Endpoint &identity) : m_identity(identity) {}

    /// Offers the SASL mechanisms of Service Bus. This object must outlive the transport.
    void guard(pn_transport_t *transport);
    bool signIn(std::string_view user, std::string_view password);
    Ruling<> putToken(std::string_view token);

    bool hasSignedIn() const { return !m_grants.empty(); }
    /// Without a right, any will do.
    Ruling<> check(std::string_view address, std::optional<dialect::Right> right = {}) const;

private:
    const dialect::Endpoint &m_identity;
    std::map<std::string, dialect::Grant> m_grants;
};

} // namespace weir::sandbox
