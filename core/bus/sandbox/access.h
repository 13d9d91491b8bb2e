#pragma once

#include "core/bus/sandbox/broker.h"
#include "core/bus/servicebus/sas_token.h"

struct pn_transport_t;

namespace weir::sandbox {

/// What one connection has proved that it may use.
class Access
{
public:
    explicit Access(const bus::Endpoint &identity) : m_identity(identity) {}

    /// Offers the SASL mechanisms of Service Bus. This object must outlive the transport.
    void guard(pn_transport_t *transport);
    bool signIn(std::string_view user, std::string_view password);
    Ruling<> putToken(std::string_view token);

    bool hasSignedIn() const { return !m_grants.empty(); }
    /// Without a right, any will do.
    Ruling<> check(std::string_view address, std::optional<servicebus::Right> right = {}) const;

private:
    const bus::Endpoint &m_identity;
    std::map<std::string, servicebus::Grant> m_grants;
};

/// Of a sandbox, with the key that has the right of this name: Listen, Send or Manage.
bus::Endpoint endpointWith(std::string_view right, const bus::Endpoint &endpoint);

} // namespace weir::sandbox
