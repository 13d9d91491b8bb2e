#pragma once

#include "core/bus/catalog.h"
#include "core/bus/servicebus/atom.h"
#include "core/support/http/client.h"

namespace weir::servicebus {

/// The Atom management API, which needs the Manage right.
class AtomCatalog : public bus::Catalog
{
public:
    explicit AtomCatalog(Access access) : m_access(std::move(access)) {}

    /// All, or those under the EntityPath.
    Result<std::vector<EntityStatus>> entities() override;
    Result<EntityStatus> entity(const std::string &path) override;
    Result<std::vector<Rule>> rules(const std::string &subscription) override;
    Result<std::vector<EntitySettings>> wanted(std::vector<std::string> &notes) override;
    Result<Comparison> compare(const EntitySettings &onBus, const EntitySettings &wanted) override;
    Result<Facts> factsOf(const EntitySettings &onBus) override;
    Result<std::string> tier() override;
    /// It tells anyone, whatever their rights.
    std::optional<Timestamp> time() override;

    Result<> remove(const std::string &path) override;
    Result<> create(const EntitySettings &entity) override;
    Result<> update(const EntitySettings &from, const EntitySettings &to) override;
    Result<> setAvailability(const std::string &path, Availability availability) override;
    Result<> addRule(const std::string &subscription, const Rule &rule) override;
    Result<> removeRule(const std::string &subscription, const std::string &name) override;

private:
    struct Call
    {
        const char *verb;
        std::string path;
        std::string purpose; ///< It completes "The bus would not".
        std::string body;
        std::string query;
        bool replaces = false;
    };

    Result<std::vector<EntityStatus>> listAll();
    template<typename T>
    Result<std::vector<T>> list(const std::string &path,
                                Result<std::vector<T>> (*read)(const std::string &));
    /// Waits for the budget, and tries again for a while if it is throttled, or if another
    /// change is under way.
    Result<std::string> perform(const Call &call);
    Result<std::string> performOnce(const bus::Endpoint &endpoint, const Call &call);
    Result<http::Answer> send(const bus::Endpoint &endpoint, const http::Request &request);

    Access m_access;
    SteadyClock::time_point m_readyAt;
    std::optional<http::Client> m_client;
};

} // namespace weir::servicebus
